% Runs a program's goal on one board, and counts its inferences.

:- module(noughts_solver, [solve/7, link_inherited/1]).

:- use_module(library(apply)).
:- use_module(guards).

:- dynamic autoloaded/1.
:- multifile user:exception/3, user:message_hook/3.

% Starting the garbage collector's thread would add an inference to some board's count.
:- set_prolog_gc_thread(false).

%!  solve(+Template, :Goal, +Seed, +Budget, -Answers, -Inferences, -ErrorCodes) is det.
%   Answers holds Template for each solution of Goal, as a small integer or else as text. It is
%   empty if the budget, a number of inferences, runs out. Nothing that Goal asserts or tables
%   outlives the call.
solve(Template, Goal, Seed, Budget, Answers, Inferences, ErrorCodes) :-
    abolish_all_tables,
    ( Seed == none -> true ; set_random(seed(Seed)) ),
    nb_setval(noughts, solving),
    statistics(predicates, Unlinked),
    statistics(inferences, Start),
    catch(snapshot(counted(Template, Goal, Budget, Found, Spent)), Error, true),
    statistics(inferences, End),
    statistics(predicates, Linked),
    nb_getval(noughts, State),
    nb_setval(noughts, idle),
    (   State = needs(Predicate)
    ->  autoload_once(Predicate),
        solve(Template, Goal, Seed, Budget, Answers, Inferences, ErrorCodes)
    ;   Linked < Unlinked  % the count holds one-off work: see link_inherited/1
    ->  solve(Template, Goal, Seed, Budget, Answers, Inferences, ErrorCodes)
    ;   nonvar(Error)
    ->  Answers = [], Inferences is End - Start, message_codes(Error, ErrorCodes)
    ;   ( var(Spent) ; Spent > Budget )
    ->  Answers = [], Inferences = Budget, ErrorCodes = []
    ;   maplist(exported, Found, Answers), Inferences = Spent, ErrorCodes = []
    ).

exported(Term, Answer) :-
    (   integer(Term), abs(Term) < 2**31
    ->  Answer = Term
    ;   format(codes(Answer), '~W', [Term, [quoted(true), max_depth(8)]])
    ).

% The limit leaves room for the counting itself, so a budget equal to the cost is just enough.
counted(Template, Goal, Budget, Found, Spent) :-
    Limit is Budget + 10,
    call_with_inference_limit(
        ( statistics(inferences, Before),
          findall(Template, Goal, Found),
          statistics(inferences, After),
          Spent is After - Before
        ),
        Limit, _),
    !.


                 /*******************************
                 *     COSTS OF A FIRST CALL    *
                 *******************************/

% Autoloading a library costs tens of thousands of inferences, charged to whichever board needs
% it first. So the search stops there, the library is loaded, and the search starts afresh.
user:exception(undefined_predicate, Predicate, error) :-
    nb_current(noughts, solving),
    \+ autoloaded(Predicate),
    nb_setval(noughts, needs(Predicate)).

autoload_once(Predicate) :-
    assertz(autoloaded(Predicate)),
    strip_module(user:Predicate, Module, Name/Arity),
    functor(Head, Name, Arity),
    ignore(predicate_property(Module:Head, defined)).

% A module's first call to a predicate that it inherits costs one inference more, for the linking.
% Where a clause makes the call, linking frees a placeholder, which solve/7 notices. Goals built as
% the program runs leave no such trace, so all that a program inherits is linked beforehand.
link_inherited(Module) :-
    b_setval(noughts, linking),
    forall(( default_module(Module, Parent),
             Parent \== Module,
             current_predicate(Parent:Name/Arity),
             functor(Head, Name, Arity),
             predicate_property(Module:Head, implementation_module(Parent))
           ),
           Module:import(Parent:Name/Arity)).

user:message_hook(import_private(_, _), warning, _) :-
    nb_current(noughts, linking).
