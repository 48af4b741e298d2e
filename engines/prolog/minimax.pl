% Exhaustive game-tree search that prefers the quickest win and the slowest loss.

:- use_module(library(aggregate)).
:- use_module(library(lists)).
:- include(board).
:- include(tables).

:- if(tabling).
:- table value/3.
:- endif.

%!  best_move(+Board, +Player, -Cell) is multi.
best_move(Board, Player, Cell) :-
    findall(Score-Move, move_score(Board, Player, Move, Score), Scored),
    max_member(Best-_, Scored),
    member(Best-Cell, Scored).

%!  move_score(+Board, +Player, -Cell, -Score) is multi.
move_score(Board, Player, Cell, Score) :-
    nth0(Cell, Board, empty, Others),
    supported(Board, Cell),
    nth0(Cell, Next, Player, Others),
    (   win_score(Next, Player, Win)
    ->  Score = Win
    ;   reply_score(Next, Player, Score)
    ).

%!  value(+Board, +Player, -Score) is det.
%   The best score that Player, who is to move, can force.
value(Board, Player, Score) :-
    make_room,
    (   soonest_win(Board, Player, Win)
    ->  Score = Win
    ;   aggregate_all(max(S), (play(Board, Player, Next), reply_score(Next, Player, S)), Best)
    ->  Score = Best
    ;   Score = 0
    ).

% Player's score once the opponent has made the best reply.
reply_score(Board, Player, Score) :-
    opponent(Player, Opponent),
    value(Board, Opponent, Theirs),
    Score is -Theirs.
