% Moves and wins, for the searches that include this file.
%
% A board is a list of x, o and empty. A score is 0 for a draw. For a win it is one more than the
% number of cells left empty at the end, and for a loss it is minus that.

:- use_module(library(apply)).
:- use_module(library(lists)).
:- include(gravity).

win_score(Board, Player, Score) :-
    won(Player, Board),
    include(==(empty), Board, Left),
    length([_|Left], Score).

play(Board, Player, Next) :-
    ( gravity -> drop(Board, Player, Next) ; select(empty, Board, Player, Next) ).

drop(Board, Player, Next) :-
    nth0(Cell, Board, empty, Others),
    supported(Board, Cell),
    nth0(Cell, Next, Player, Others).

opponent(x, o).
opponent(o, x).

%!  winner(?Holder, ?Winner) is nondet.
%   Winner wins the game in which Holder completes a line.
%!  soonest_win(+Board, +Player, -Score) is nondet.
%   Player, who is to move, wins as soon as the rules allow, so nothing else can score more.
:- if(line_value(1)).

winner(Player, Player).

soonest_win(Board, Player, Score) :-
    ( gravity -> drop(Board, Player, Next) ; select(empty, Board, Player, Next) ),
    win_score(Next, Player, Score).

:- else.

winner(Holder, Winner) :-
    opponent(Holder, Winner).

soonest_win(Board, Player, Score) :-  % the opponent has just completed a line
    win_score(Board, Player, Score).

:- endif.

%!  won(?Player, +Board) is nondet.
%   One pattern for each line of the game, such as won(P, [P,P,P,_,_,_,_,_,_]).
:- dynamic won/2.

holds(Player, Board, Cell) :-
    nth0(Cell, Board, Player).

:- game(Rows, Columns, _),
   Size is Rows * Columns,
   length(Board, Size),
   forall(( line(Cells), winner(Holder, Winner), maplist(holds(Holder, Board), Cells) ),
          assertz(won(Winner, Board))).
