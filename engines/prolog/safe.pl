% The search of Hsing-Chen Lin's paper, section 2: any move that cannot lose will do.
%
% A game is an ordered set of move(Side, Cell). The side is `robot`, for whom the search is made,
% or `rival`.

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(ordsets)).
:- include(gravity).
:- include(tables).

:- if(tabling).
:- table cannot_lose/2.
:- endif.

%!  best_move(+Board, +Player, -Cell) is multi.
%   The safe moves, or every move where all lose.
best_move(Board, Player, Cell) :-
    findall(Move, move_score(Board, Player, Move, 0), Safe),
    (   Safe == []
    ->  nth0(Cell, Board, empty),
        supported(Board, Cell)
    ;   member(Cell, Safe)
    ).

%!  move_score(+Board, +Player, -Cell, ?Score) is nondet.
%   0 for a move that cannot lose and -1 for one that can. A win and a draw look alike.
move_score(Board, Player, Cell, Score) :-
    moves_made(Board, Player, Game),
    play(robot, Cell, Game, Next),
    (   cannot_lose(rival, Next)
    ->  Score = 0
    ;   Score = -1
    ).

%!  cannot_lose(+ToMove, +Game) is semidet.
%   The robot needs one safe move of its own, and must survive every move of the rival's.
cannot_lose(rival, Game) :-
    make_room,
    (   holds_line(robot, Game)
    ->  line_value(1)
    ;   forall(play(rival, _, Game, Next), cannot_lose(robot, Next))
    ).
cannot_lose(robot, Game) :-
    make_room,
    (   holds_line(rival, Game)
    ->  line_value(-1)
    ;   free(_, Game)
    ->  once(( play(robot, _, Game, Next), cannot_lose(rival, Next) ))
    ;   true
    ).

holds_line(Side, Game) :-
    line(Cells),
    maplist(taken(Side, Game), Cells).

play(Side, Cell, Game, Next) :-
    free(Cell, Game),
    ( gravity -> rests(Cell, Game) ; true ),
    ord_add_element(Game, move(Side, Cell), Next).

free(Cell, Game) :-
    game(Rows, Columns, _),
    Last is Rows * Columns - 1,
    between(0, Last, Cell),
    \+ taken(_, Game, Cell).

rests(Cell, Game) :-
    game(Rows, Columns, _),
    Below is Cell + Columns,
    ( Below >= Rows * Columns -> true ; taken(_, Game, Below) ).

taken(Side, Game, Cell) :-
    memberchk(move(Side, Cell), Game).

moves_made(Board, Player, Game) :-
    findall(move(Side, Cell), ( nth0(Cell, Board, Mark), side(Mark, Player, Side) ), Moves),
    sort(Moves, Game).

side(Player, Player, robot).
side(Mark, Player, rival) :-
    Mark \== Player,
    Mark \== empty.
