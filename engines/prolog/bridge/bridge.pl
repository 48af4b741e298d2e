% All that Python calls in Prolog.
%
% Text crosses to and from Python as lists of character codes, so it is never read as Prolog. The
% global variable `noughts` says what is under way: loading, linking, solving or idle.

:- module(noughts_bridge, []).

:- use_module(files).
:- use_module(loader).
:- use_module(solver).
