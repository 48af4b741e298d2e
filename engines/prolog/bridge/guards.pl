% Keeps a program from ending this process, opening the debugger, or waiting for a person.

:- module(noughts_guards, [without_dialogue/1, message_codes/2]).

:- use_module(library(lists)).
:- use_module(library(prolog_wrap)).

:- meta_predicate without_dialogue(0).
:- multifile prolog:error_message//1.

:- set_prolog_flag(debug_on_error, false).

% Halting would end Python too, silently and with status 0.
:- wrap_predicate(system:halt(_), noughts, _, throw(error(halt_called, _))).

% A game that is given end_of_file tends to ask again for ever. So standard input becomes a stream
% that has been read to its end, where any further reading is an error.
:- open_string("", Empty),
   set_stream(Empty, eof_action(error)),
   get_char(Empty, end_of_file),
   set_stream(Empty, alias(user_input)).
:- wrap_predicate(system:get_single_char(Code), noughts, _, get_code(user_input, Code)).

:- open_null_stream(Nowhere),
   set_stream(Nowhere, alias(noughts_nowhere)).

reads_input(error(permission_error(input, past_end_of_stream, Stream), _)) :-
    Stream == user_input.

prolog:error_message(halt_called) -->
    [ 'the program calls halt, but must leave Prolog running' ].
prolog:error_message(reads_input) -->
    [ 'the program reads input, but nobody is there to type. ',
      'Remove the directive or the call that starts its game.'
    ].

%!  message_codes(+Message, -Codes) is det.
%   The text of an error or a warning.
message_codes(Message, Codes) :-
    (   reads_input(Message)
    ->  message_to_string(error(reads_input, _), Text)
    ;   message_to_string(Message, Text)
    ),
    string_codes(Text, Codes).

%!  without_dialogue(:Goal) is semidet.
%   Calls Goal and drops what it prints.
without_dialogue(Goal) :-
    set_input(user_input),  % a directive could not: loading restores the current input
    flag(noughts_reads, _, 0),
    stream_property(Output, alias(user_output)),
    setup_call_cleanup(print_to(noughts_nowhere), once(Goal), print_to(Output)).

print_to(Stream) :-
    set_stream(Stream, alias(user_output)),
    set_output(Stream).

% A game may catch the errors of reading, to forgive a typing mistake, and ask again. Only an abort
% gets past that.
reading_failed(Error) :-
    (   nb_current(noughts, loading),
        reads_input(Error),
        flag(noughts_reads, Earlier, Earlier + 1),
        Earlier > 0
    ->  print_message(error, Error),
        abort
    ;   throw(Error)
    ).

:- forall(member(Head, [read(_), read(_,_), read_term(_,_), read_term(_,_,_), get_char(_),
                        read_string(_,_,_,_,_)]),
          wrap_predicate(system:Head, noughts, Read,
                         catch(Read, Error, noughts_guards:reading_failed(Error)))).
