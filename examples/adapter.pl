% Puts positions to search.pl, unchanged.  Try it:  noughts run -e examples/adapter.pl,entry=choose

:- consult(search).

choose(Board, Player, Cell) :-
    maplist(their_mark(Player), Board, TheirBoard),
    once(computer_move(TheirBoard, Square)),  % the move that it would play
    Cell is Square - 1.

their_mark(_, empty, 0) :- !.
their_mark(Player, Player, 1) :- !.
their_mark(_, _, -1).
