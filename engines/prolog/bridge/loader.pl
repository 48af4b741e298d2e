% Loads each copy of a program into a module of its own, and collects what Prolog says of it.
%
% Python calls Prolog through this module. Text crosses as lists of character codes, so it is never
% read as Prolog. The global variable `noughts` says what is under way: loading, linking, solving
% or idle.

:- module(noughts_loader, []).

:- use_module(library(lists)).
:- use_module(files).
:- use_module(guards).
:- use_module(solver).

:- dynamic load_message/4, unloaded/1.
:- multifile user:message_hook/3, user:prolog_load_file/2, user:term_expansion/2.

% Left to itself, Prolog would take the encoding from the locale.
:- set_prolog_flag(encoding, utf8).

%!  load(+Module, +PathCodes, +Facts) is det.
load(Module, PathCodes, Facts) :-
    atom_codes(Path, PathCodes),
    % The facts are inherited, so a program is free to define a line/1 of its own.
    atom_concat(Module, '_game', Game),
    forall(member(Fact, Facts), assertz(Game:Fact)),
    add_import_module(Module, Game, start),
    setup_call_cleanup(
        nb_setval(noughts, loading),
        catch(load_copy(Module, Path), Error, print_message(error, Error)),
        nb_setval(noughts, idle)),
    add_import_module(Module, Game, start),  % a module header resets the inheritance
    link_inherited(Module).

% Prolog loads a file into one module only, so each copy is included from a file of its own.
load_copy(Module, Path) :-
    tmp_file_stream(Wrapper, Out, [encoding(utf8), extension(pl)]),
    format(Out, ':- include(~q).~n', [Path]),
    close(Out),
    Load = load_files(Module:Wrapper, [module(Module)]),
    call_cleanup(watching_files(Module, without_dialogue(Load)), delete_file(Wrapper)).

% Prolog reads an included file in the encoding of the one that includes it, even against its byte
% order mark. This has it read as it would be if it were opened by itself.
user:term_expansion((:- include(Name)),
                    [(:- encoding(Inner)), (:- include(Name)), (:- encoding(Outer))]) :-
    nb_current(noughts, loading),
    absolute_file_name(Name, File, [file_type(prolog), access(read), file_errors(fail)]),
    setup_call_cleanup(open(File, read, In), stream_property(In, encoding(Inner)), close(In)),
    prolog_load_context(stream, Source),
    stream_property(Source, encoding(Outer)).

%!  load_messages(-Messages) is det.
%   Takes a [Kind, FileCodes, Line, TextCodes] for each error and warning met while loading. Where
%   one file's predicate replaces another's, Kind is redefined and the text is its Name/Arity.
%   Where bytes cannot be decoded, Kind is encoding.
load_messages(Messages) :-
    findall([Kind, File, Line, Text], retract(load_message(Kind, File, Line, Text)), Messages).

% The loader prints these and carries on. This hook collects them instead.
user:message_hook(Message, Level, _) :-
    nb_current(noughts, loading),
    memberchk(Level, [error, warning]),
    located(Message, File, Line, Cause),
    atom_codes(File, FileCodes),
    described(Cause, Level, Kind, Text),
    assertz(load_message(Kind, FileCodes, Line, Text)).

located(error(syntax_error(What), Place), File, Line, error(syntax_error(What), _)) :-
    nonvar(Place),
    Place = file(File, Line, _, _),
    !.
located(initialization_error(_, Cause, File:Line), File, Line, Cause) :-
    !.
located(initialization_failure(Goal, File:Line), File, Line, goal_failed(directive, Goal)) :-
    !.
located(Cause, File, Line, Cause) :-
    (   source_location(File, Line)
    ->  true
    ;   File = '', Line = 0
    ).

described(redefined_procedure(_, Predicate), _, redefined, Text) :-
    !,
    strip_module(Predicate, _, Indicator),
    format(codes(Text), '~w', [Indicator]).
described(io_warning(_, _), _, encoding, []) :-
    !.
described(Cause, Level, Level, Text) :-
    message_codes(Cause, Text).

%!  unload(+Module) is det.
unload(Module) :-
    abolish_all_tables,
    forall(( file_read(Module, File), source_file(File) ), unload_source(File)),
    forget_files(Module).

% unload_file/1 leaves records behind that would keep the next copy from loading the file.
unload_source(File) :-
    unload_file(File),
    retractall(system:'$load_context_module'(File, _, _)),
    assertz(unloaded(File)).

user:prolog_load_file(Module:Name, Options) :-
    nb_current(noughts, loading),
    absolute_file_name(Name, File, [file_type(prolog), access(read), file_errors(fail)]),
    retract(unloaded(File)),
    load_files(Module:File, [if(true)|Options]).
