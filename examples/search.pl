% A program that knows nothing of noughts. adapter.pl puts positions to it.
%
% A board is a list of 1 for the computer, -1 for its rival and 0 for free. Squares count from 1.

computer_move(Board, Square) :-
    findall(Free, nth1(Free, Board, 0), Squares),
    best_move(Squares, Board, Square).

% Win, else block, else take the first free square.
best_move(Squares, Board, Square) :-
    member(Side, [1, -1]),
    member(Square, Squares),
    completes(Side, Board, Square),
    !.
best_move([Square|_], _, Square).

completes(Side, Board, Square) :-
    member(Row, [[1,2,3], [4,5,6], [7,8,9], [1,4,7], [2,5,8], [3,6,9], [1,5,9], [3,5,7]]),
    select(Square, Row, [A, B]),
    nth1(A, Board, Side),
    nth1(B, Board, Side).
