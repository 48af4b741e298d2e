% Loads players' programs, each into a module of its own, and counts their inferences.
%
% Text crosses to and from Python as lists of character codes, so it is never read as Prolog.

:- module(noughts_host, []).

:- use_module(library(apply)).
:- use_module(library(lists)).

:- dynamic load_error/3, unloaded/1, autoloaded/1.

% An error must come back to Python, not open the debugger.
:- set_prolog_flag(debug_on_error, false).

% Starting the garbage collector's thread would add an inference to some board's count.
:- set_prolog_gc_thread(false).

:- discontiguous user:message_hook/3.
:- multifile prolog:error_message//1, user:message_hook/3, user:exception/3,
             user:prolog_load_file/2.

prolog:error_message(halt_called) -->
    [ 'the program calls halt, but must leave Prolog running' ].


                 /*******************************
                 *            LOADING           *
                 *******************************/

%!  load(+Module, +PathCodes, +Game, +Lines, +Tabling, -Errors) is det.
%   Errors holds a [FileCodes, Line, MessageCodes] for each error met while loading.
load(Module, PathCodes, Game, Lines, Tabling, Errors) :-
    atom_codes(Path, PathCodes),
    % The facts are inherited, so a program is free to define a line/1 of its own.
    atom_concat(Module, '_game', Facts),
    assertz(Facts:Game),
    forall(member(Line, Lines), assertz(Facts:line(Line))),
    assertz(Facts:(tabling :- Tabling)),
    add_import_module(Module, Facts, start),
    maplist(forbid(Module), [halt, halt(_)]),
    setup_call_cleanup(
        nb_setval(noughts, loading),
        load_copy(Module, Path),
        nb_setval(noughts, idle)),
    add_import_module(Module, Facts, start),  % a module header resets the inheritance
    link_inherited(Module),
    findall([File, At, Message], retract(load_error(File, At, Message)), Errors).

% Prolog loads a file into one module only, so each copy is included from a file of its own.
load_copy(Module, Path) :-
    setup_call_cleanup(
        open(Path, read, In, [encoding(utf8), bom(true)]),
        stream_property(In, encoding(Encoding)),
        close(In)),
    tmp_file_stream(Wrapper, Out, [encoding(Encoding), extension(pl)]),
    format(Out, ':- include(~q).~n', [Path]),
    close(Out),
    call_cleanup(load_files(Module:Wrapper, [module(Module), encoding(Encoding)]),
                 delete_file(Wrapper)).

% Halting would end Python too, silently and with status 0.
forbid(Module, Halt) :-
    redefine_system_predicate(Module:Halt),
    assertz(Module:(Halt :- throw(error(halt_called, _)))).

% The loader prints errors and carries on. This hook collects them instead.
user:message_hook(Message, error, _) :-
    nb_current(noughts, loading),
    located(Message, File, Line, Cause),
    atom_codes(File, FileCodes),
    message_codes(Cause, Codes),
    assertz(load_error(FileCodes, Line, Codes)).

located(error(syntax_error(What), Place), File, Line, error(syntax_error(What), _)) :-
    nonvar(Place),
    Place = file(File, Line, _, _),
    !.
located(initialization_error(_, Cause, File:Line), File, Line, Cause) :-
    !.
located(Cause, File, Line, Cause) :-
    ( source_location(File, Line) -> true ; File-Line = ''-0 ).

%!  unload(+Module) is det.
unload(Module) :-
    abolish_all_tables,
    findall(File,
            (   source_file_property(File, load_context(Module, _, _)),
                \+ source_file_property(File, module(_))
            ),
            Files),
    maplist(forget_file, Files).

% unload_file/1 leaves records behind that would keep the next copy from loading the file.
forget_file(File) :-
    unload_file(File),
    retractall(system:'$load_context_module'(File, _, _)),
    assertz(unloaded(File)).

user:prolog_load_file(Module:Name, _) :-
    nb_current(noughts, loading),
    absolute_file_name(Name, File, [file_type(prolog), access(read), file_errors(fail)]),
    retract(unloaded(File)),
    load_files(Module:File, [if(true)]).


                 /*******************************
                 *            SOLVING           *
                 *******************************/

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

message_codes(Message, Codes) :-
    message_to_string(Message, Text),
    string_codes(Text, Codes).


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
