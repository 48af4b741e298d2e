% The search of minimax.pl with alpha-beta pruning: the same moves and scores, for less work.
%
% Alpha and Beta bound the scores that can still change the choice. A search gives the exact score
% where that lies between them. Otherwise it gives a score at or beyond the same bound.

:- use_module(library(apply)).
:- use_module(library(lists)).
:- include(board).
:- include(tables).

:- if(tabling).
:- table value/5.
:- endif.

% No score reaches these, since no game has as many cells.
widest_bounds(-100, 100).

% Where soonest_win/3 fails, a win is at least so many plies away. The number is filled in as this
% file loads, so that looking it up costs no inference.
goal_expansion(next_win(Plies), Plies = Least) :-
    (   line_value(1)
    ->  Least = 3
    ;   Least = 2
    ).

%!  best_move(+Board, +Player, -Cell) is multi.
best_move(Board, Player, Cell) :-
    findall(Move, ( nth0(Move, Board, empty), supported(Board, Move) ), Moves),
    widest_bounds(Lowest, Highest),
    foldl(candidate_score(Board, Player, Highest), Moves, Scored, Lowest, Best),
    member(Best-Cell, Scored).

% Every move that ties with the best is a candidate, so Alpha stays one below the best so far.
candidate_score(Board, Player, Beta, Cell, Score-Cell, BestSoFar, Best) :-
    Alpha is BestSoFar - 1,
    bounded_score(Board, Player, Cell, Alpha, Beta, Score),
    Best is max(BestSoFar, Score).

%!  move_score(+Board, +Player, -Cell, -Score) is multi.
move_score(Board, Player, Cell, Score) :-
    widest_bounds(Alpha, Beta),
    bounded_score(Board, Player, Cell, Alpha, Beta, Score).

bounded_score(Board, Player, Cell, Alpha, Beta, Score) :-
    nth0(Cell, Board, empty, Others),
    supported(Board, Cell),
    nth0(Cell, Next, Player, Others),
    (   win_score(Next, Player, Win)
    ->  Score = Win
    ;   reply_score(Next, Player, Alpha, Beta, Score)
    ).

%!  value(+Board, +Player, +Alpha, +Beta, -Score) is det.
%   The best score that Player, who is to move, can force.
value(Board, Player, Alpha, Beta, Score) :-
    make_room,
    (   soonest_win(Board, Player, Win)
    ->  Score = Win
    ;   findall(Next, play(Board, Player, Next), Boards),
        Boards \== []
    ->  ( gravity -> include(==(empty), Board, Left) ; Left = Boards ),
        length(Left, Empty),
        next_win(Plies),
        Reachable is min(Beta, max(0, Empty - Plies + 1)),
        (   Alpha >= Reachable
        ->  Score = Alpha
        ;   best_score(Boards, Player, Alpha, Reachable, Score)
        )
    ;   Score = 0
    ).

% Once a move reaches Beta the opponent will avoid this position, so the rest are pruned.
best_score([], _, Alpha, _, Alpha).
best_score([Board|Boards], Player, Alpha, Beta, Best) :-
    reply_score(Board, Player, Alpha, Beta, Score),
    (   Score >= Beta
    ->  Best = Score
    ;   Raised is max(Alpha, Score),
        best_score(Boards, Player, Raised, Beta, Best)
    ).

% Player's score once the opponent has made the best reply.
reply_score(Board, Player, Alpha, Beta, Score) :-
    opponent(Player, Opponent),
    TheirAlpha is -Beta,
    TheirBeta is -Alpha,
    value(Board, Opponent, TheirAlpha, TheirBeta, Theirs),
    Score is -Theirs.
