% Which empty cells can be played, for the searches that include this file.

:- discontiguous goal_expansion/2.

%!  supported(+Board, +Cell) is semidet.
%   A mark on Cell would not fall any further.
:- if(gravity).

supported(Board, Cell) :-
    game(_, Columns, _),
    Below is Cell + Columns,
    \+ nth0(Below, Board, empty).

:- else.

% So that these tests cost no inference in other games.
goal_expansion(supported(_, _), true).
goal_expansion(gravity, fail).

:- endif.
