% What the experiments ask of SWI-Prolog. Each command prints its result on standard output.
%
%   swipl swi.pl -- observe LIMIT QUERIES PROGRAM [LIMIT QUERIES PROGRAM]...
%   swipl swi.pl -- inferences first|all QUERIES PROGRAM...
%   swipl swi.pl -- speed SECONDS QUERIES PROGRAM...
%   swipl swi.pl -- calls MOST PROGRAM
%   swipl swi.pl -- home

:- initialization(main, main).
:- dynamic answer/1, called/2.

% Loading these on demand would run into the limit of inferences.
:- use_module(library(aggregate)).
:- use_module(library(lists)).
:- use_module(library(prolog_wrap)).

% Generated programs have singleton variables and goals that cannot succeed.
user:message_hook(_, warning, _).

% The benchmarks declare their modes, as older Prologs asked.
mode(_).

main([observe|Jobs]) :-
    observe_each(Jobs).
main([inferences, Wanted, QueryFile|Files]) :-
    load(Files, QueryFile, Queries),
    ask_each(Wanted, Queries),
    inferences(ask_each(Wanted, Queries), Total),
    Queries = Module:Goals,
    findall(true, member(_, Goals), Trivial),
    inferences(ask_each(Wanted, Module:Trivial), Overhead),
    length(Goals, Count),
    Mean is (Total - Overhead) / Count + 1,
    writeln(Mean).
main([speed, Least, QueryFile|Files]) :-
    atom_number(Least, Seconds),
    load(Files, QueryFile, Queries),
    ask_each(all, Queries),
    Began is cputime,
    between(1, inf, Rounds),
    ask_each(all, Queries),
    Used is cputime - Began,
    Used >= Seconds,
    Queries = _:Goals,
    length(Goals, Count),
    Rate is Rounds * Count / Used,
    writeln(Rate).
main([calls, MostText, File]) :-
    atom_number(MostText, Most),
    load_files(program:File, []),
    forall(( source_file(program:Head, _), \+ predicate_property(program:Head, dynamic), compound(Head) ),
           wrap_predicate(program:Head, noting, Wrapped, ( user:note_call(Head), Wrapped ))),
    with_output_to(string(_), ignore(program:top)),
    forall(limit(Most, called(_, Goal)), format("~k~n", [Goal])).
main([home]) :-
    current_prolog_flag(home, Home),
    writeln(Home).

note_call(Goal) :-
    functor(Goal, Name, Arity),
    ( called(Name/Arity, _) -> true ; assertz(called(Name/Arity, Goal)) ).

% The program goes into a module of its own, so that many can be loaded in one process.
load(Files, QueryFile, Module:Queries) :-
    gensym(program, Module),
    load_files(Module:Files, [encoding(utf8)]),
    read_file_to_terms(QueryFile, Queries, []).

ask_each(Wanted, Module:Queries) :-
    ask_each(Queries, Wanted, Module).

ask_each([], _, _).
ask_each([Query|Queries], Wanted, Module) :-
    ( Wanted == first -> \+ \+ ( Module:Query ; true ) ; ( Module:Query, fail ; true ) ),
    ask_each(Queries, Wanted, Module).

inferences(Goal, Count) :-
    statistics(inferences, Before),
    Goal,
    statistics(inferences, After),
    Count is After - Before.

observe_each([]).
observe_each([LimitText, QueryFile, File|Jobs]) :-
    atom_number(LimitText, Limit),
    load([File], QueryFile, Module:Queries),
    % As in our prover, each query begins with the facts of the text.
    forall(member(Query, Queries), snapshot(observe(Module:Query, Limit))),
    observe_each(Jobs).

% One line: the ending, the output and each answer, with tabs between them.
observe(Query, Limit) :-
    term_variables(Query, Values),
    Search = ( Query, assert_answer(Values), fail ; true ),
    with_output_to(string(Output), catch(call_with_inference_limit(Search, Limit, Result), _, Result = error)),
    ( Result == inference_limit_exceeded -> Ending = limit ; Result == error -> Ending = error ; Ending = end ),
    format("~w\t~w", [Ending, Output]),
    forall(retract(answer(Answer)), write_answer(Answer)),
    nl.

assert_answer(Values) :-
    ( acyclic_term(Values) -> assertz(answer(Values)) ; assertz(answer(cyclic)) ).

write_answer(Answer) :-
    term_variables(Answer, Variables),
    foldl(name_variable, Variables, Names, 0, _),
    format("\t~W", [Answer, [quoted(true), ignore_ops(true), variable_names(Names)]]).

name_variable(Variable, Name = Variable, Number, Next) :-
    atom_concat('_', Number, Name),
    Next is Number + 1.
