% Moves and wins, for the searches that include this file.
%
% A board is a list of x, o and empty. A score is 0 for a draw. For a win it is one more than the
% number of cells left empty at the end, and for a loss it is minus that.

:- use_module(library(apply)).
:- use_module(library(lists)).

win_score(Board, Player, Score) :-
    won(Player, Board),
    include(==(empty), Board, Left),
    length([_|Left], Score).

play(Board, Player, Next) :-
    select(empty, Board, Player, Next).

opponent(x, o).
opponent(o, x).

%!  won(?Player, +Board) is nondet.
%   One pattern for each line of the game, such as won(P, [P,P,P,_,_,_,_,_,_]).
:- dynamic won/2.

holds(Player, Board, Cell) :-
    nth0(Cell, Board, Player).

:- game(Rows, Columns, _),
   Size is Rows * Columns,
   length(Board, Size),
   forall(( line(Cells), maplist(holds(Player, Board), Cells) ),
          assertz(won(Player, Board))).
