% Iterative deepening with alpha-beta, for as long as budget/1 allows.
%
% A set of cells is an integer, with bit N set for cell N. A gap is the only cell that a side lacks
% of some line. A position is at(Own, Other, OwnGaps, OtherGaps), for the side to move. A goal is 1
% to ask whether that side can force a win, or 0 to ask whether it can avoid a loss.

:- use_module(library(aggregate)).
:- use_module(library(apply)).
:- use_module(library(lists)).
:- include(gravity).
:- set_prolog_flag(optimise, true).

%!  deepest(+Board, +Player, -Answer) is multi.
%   The first answer is the plies of the deepest finished search, and the rest are its best moves.
deepest(Board, Player, Answer) :-
    statistics(inferences, Start),
    findall(Move, ( nth0(Move, Board, empty), supported(Board, Move) ), Moves),
    length(Moves, Count),
    budget(Budget),
    statistics(inferences, Now),
    Limit is max(1, Budget - (Now - Start) - 3 * Count - 100),  % which leaves enough to answer
    Finished = finished(0-Moves),
    call_with_inference_limit(forall(search(Board, Player, Moves, Result),
                                     nb_setarg(1, Finished, Result)), Limit, _),
    Finished = finished(Plies-Best),
    member(Answer, [Plies|Best]).

% Gives Plies-Best for 1 ply, for 2, and so on, until no deeper search can improve on the moves.
search(Board, Player, Moves, Result) :-
    aggregate_all(sum(1 << Cell), nth0(Cell, Board, Player), Own),
    aggregate_all(sum(1 << Cell), nth0(Cell, Board, empty), Free),
    grid(All, Lines),
    Other is All - Own - Free,
    gaps(Lines, Own, 0, OwnGaps),
    gaps(Lines, Other, 0, OtherGaps),
    Last is popcount(Free),
    deepen(1, Last, at(Own, Other, OwnGaps, OtherGaps), Moves, Moves, Result).

% A new last ply can only complete lines for the side that plays it. So each depth has one thing to
% ask, and its alpha-beta window is the narrowest possible.
deepen(Plies, Last, Position, Moves, Safe, Result) :-
    Plies =< Last,
    ( line_value(1) -> Goal is Plies mod 2 ; Goal is 1 - Plies mod 2 ),
    findall(Cell,
            ( member(Cell, Safe), Bit is 1 << Cell, reaches(Goal, Bit, Position, Plies) ),
            Met),
    outcome(Goal, Met, Moves, Safe, Best, State),
    (   Result = Plies-Best
    ;   State == open,
        Deeper is Plies + 1,
        deepen(Deeper, Last, Position, Moves, Best, Result)
    ).

outcome(1, [], _, Safe, Safe, open) :- !.
outcome(0, [], Moves, _, Moves, decided) :- !.
outcome(0, [A, B|Rest], _, _, [A, B|Rest], open) :- !.
outcome(_, Met, _, _, Met, decided).

%!  reaches(+Goal, +Moves, +Position, +Plies) is semidet.
%   One of Moves reaches Goal within Plies.
reaches(Goal, 0, _, _) :-
    !,
    Goal =:= 0.
reaches(_, Moves, at(_, _, OwnGaps, _), _) :-
    Moves /\ OwnGaps =\= 0,
    line_value(1),
    !.
reaches(Goal, Moves, at(Own, Other, OwnGaps, OtherGaps), Plies) :-
    (   Moves /\ OtherGaps =\= 0, line_value(1)
    ->  Tries is Moves /\ OtherGaps  % where a block is needed, nothing else can do
    ;   Tries is Moves /\ \OwnGaps   % in misère a gap loses
    ),
    (   Plies =:= 1
    ->  Goal =:= 0, Tries =\= 0
    ;   TheirGoal is 1 - Goal,
        Left is Plies - 1,
        cell(Bit, Lines),
        Bit /\ Tries =\= 0,
        Marks is Own \/ Bit,
        gaps(Lines, Marks, OwnGaps, Gaps),
        legal(Marks, Other, Replies),
        \+ reaches(TheirGoal, Replies, at(Other, Marks, OtherGaps, Gaps), Left)
    ),
    !.

gaps([], _, Gaps, Gaps).
gaps([Line|Lines], Marks, Known, Gaps) :-
    Lacking is Line /\ \Marks,
    ( popcount(Lacking) =:= 1 -> More is Known \/ Lacking ; More = Known ),
    gaps(Lines, Marks, More, Gaps).

legal(Own, Other, Moves) :-
    grid(All, _),
    Free is All - Own - Other,
    ( gravity -> game(_, Columns, _), Moves is Free /\ \(Free >> Columns) ; Moves = Free ).

%!  grid(-Cells, -Lines) is det.
%!  cell(-Cell, -LinesThroughIt) is multi.
%   The cells that lie on the most lines come first, as the likeliest moves.
:- dynamic grid/2, cell/2.

:- game(Rows, Columns, _),
   All is 2 ** (Rows * Columns) - 1,
   findall(Line, ( line(Cells), aggregate_all(sum(1 << Cell), member(Cell, Cells), Line) ), Lines),
   assertz(grid(All, Lines)),
   Last is msb(All),
   findall(Count-cell(Bit, Through),
           ( between(0, Last, Cell),
             Bit is 1 << Cell,
             findall(Line, ( member(Line, Lines), Line /\ Bit =\= 0 ), Through),
             length(Through, Count)
           ),
           Counted),
   sort(1, @>=, Counted, Ranked),
   forall(member(_-Fact, Ranked), assertz(Fact)).
