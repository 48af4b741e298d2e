% A program's own files: which ones it reads, and in what encoding.

:- module(noughts_files, [watching_files/2, file_read/2, files_read/2, forget_files/1]).

:- use_module(library(lists)).
:- use_module(library(prolog_wrap)).
:- use_module(library(utf8)).

:- meta_predicate watching_files(+, 0).
:- multifile prolog:open_source_hook/3, user:term_expansion/2.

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


                 /*******************************
                 *          FILES READ          *
                 *******************************/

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


                 /*******************************
                 *           ENCODINGS          *
                 *******************************/

% Left to itself, Prolog would take the encoding from the locale.
prolog:open_source_hook(File, In, _) :-
    nb_current(noughts, loading),
    own_file(File),
    file_encoding(File, Encoding),
    open(File, read, In, [encoding(utf8), bom(true)]),
    set_stream(In, encoding(Encoding)).

% An included file is given the encoding of the one that includes it, whatever the hook above says.
user:term_expansion((:- include(Name)),
                    [(:- encoding(Inner)), (:- include(Name)), (:- encoding(Outer))]) :-
    nb_current(noughts, loading),
    absolute_file_name(Name, File, [file_type(prolog), access(read), file_errors(fail)]),
    own_file(File),
    file_encoding(File, Inner),
    prolog_load_context(stream, In),
    stream_property(In, encoding(Outer)).

% What a byte order mark says, else UTF-8 if the bytes are valid as such, else Latin-1.
file_encoding(File, Encoding) :-
    setup_call_cleanup(
        open(File, read, In, [encoding(utf8), bom(true)]),
        stream_encoding(In, Encoding),
        close(In)).

stream_encoding(In, Encoding) :-
    (   stream_property(In, bom(true))
    ->  stream_property(In, encoding(Encoding))
    ;   set_stream(In, encoding(octet)),
        read_string(In, _, Text),
        string_codes(Text, Bytes),
        phrase(utf8_codes(_), Bytes)
    ->  Encoding = utf8
    ;   Encoding = iso_latin_1
    ).
