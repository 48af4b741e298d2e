% Bounds the memory of tabling, for the searches that include this file.
%
% On a large board a search would fill the memory with tables before its time was up. So a tabled
% predicate begins with make_room/0, which empties them once they hold 100,000 positions.

:- if(( tabling, game(Rows, Columns, _), Rows * Columns > 16 )).

make_room :-
    start_count,
    flag(positions_tabled, Count, Count + 1),
    (   Count < 100000
    ->  true
    ;   abolish_all_tables,
        garbage_collect_atoms  % which is what frees them
    ).

% Being tabled, this runs only when the tables have just been emptied.
:- table start_count/0.
start_count :-
    flag(positions_tabled, _, 0).

:- else.

goal_expansion(make_room, true).  % so that it costs no inference

:- endif.
