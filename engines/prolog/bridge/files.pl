% Notes which files a program reads.

:- module(noughts_files, [watching_files/2, file_read/2, files_read/2, forget_files/1]).

:- use_module(library(lists)).
:- use_module(library(prolog_wrap)).

:- meta_predicate watching_files(+, 0).

% The user's personal library comes before SWI-Prolog's, and so could replace any part of it.
:- forall(( clause(user:file_search_path(_, Folder), true, Clause), Folder == app_config(lib) ),
          erase(Clause)).

% A file that is no part of SWI-Prolog.
own_file(File) :-
    \+ ( member(Flag, [home, shared_home]),
         current_prolog_flag(Flag, Folder),
         atom_concat(Folder, /, Prefix),
         atom_concat(Prefix, _, File)
       ).

%!  watching_files(+Module, :Goal) is semidet.
%   Calls Goal, and notes each file that it opens, as source or as data, under the name Module.
watching_files(Module, Goal) :-
    setup_call_cleanup(nb_setval(noughts_watched, Module), once(Goal), nb_delete(noughts_watched)).

opens(open(File, Mode, _), File, Mode).
opens(open(File, Mode, _, _), File, Mode).
opens(see(File), File, read).
opens(tell(File), File, write).

% Unlike a clause, a record outlives the snapshot in which a board is solved.
note(Name, Mode) :-
    (   nb_current(noughts_watched, Module),
        ( atom(Name) ; string(Name) ),
        exists_file(Name),
        absolute_file_name(Name, File),
        own_file(File)
    ->  recordz(Module, opened(File, Mode))
    ;   true
    ).

% These stay in place, because unwrap_predicate/2 corrupts the memory of SWI-Prolog 9.0.
:- forall(opens(Head, File, Mode),
          wrap_predicate(system:Head, noughts, Open, (Open, noughts_files:note(File, Mode)))).

%!  file_read(+Module, -File) is nondet.
%   A file that the program also writes, such as its log, does not count.
file_read(Module, File) :-
    setof(Name, recorded(Module, opened(Name, read)), Files),
    member(File, Files),
    forall(recorded(Module, opened(File, Mode)), Mode == read).

%!  files_read(+Module, -PathsAsCodes) is det.
files_read(Module, Paths) :-
    findall(Codes, ( file_read(Module, File), exists_file(File), atom_codes(File, Codes) ), Paths).

%!  forget_files(+Module) is det.
forget_files(Module) :-
    forall(recorded(Module, _, Record), erase(Record)).
