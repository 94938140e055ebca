% The predicates that the prover defines in Prolog. A program's own definition replaces one of these,
% so they call only ISO predicates and names that begin with a dollar sign.

% Control, for a goal that is known only when it is called.
(A, B) :- '$mark'(Mark), '$run'(A, Mark), '$run'(B, Mark).
(A ; B) :- '$mark'(Mark), '$run'((A ; B), Mark).
(If -> Then) :- ( If -> Then ).
! .
\+ Goal :- \+ Goal.
call(Goal) :- Goal.
call(Goal, A) :- call(Goal, A).
call(Goal, A, B) :- call(Goal, A, B).
true.
fail :- fail.
false :- fail.
not(Goal) :- \+ Goal.
once(Goal) :- Goal, !.
ignore(Goal) :- ( Goal -> true ; true ).
forall(Goal, Test) :- \+ ( Goal, \+ Test ).
throw(_) :- '$raise'.

% Runs a part of a goal, in which a cut goes back to Mark.
'$run'(Goal, _) :- var(Goal), !, '$raise'.
'$run'(!, Mark) :- !, '$cut'(Mark).
'$run'((A, B), Mark) :- !, '$run'(A, Mark), '$run'(B, Mark).
'$run'((If -> Then), Mark) :- !, ( If -> '$run'(Then, Mark) ).
'$run'((A ; B), Mark) :- nonvar(A), A = (If -> Then), !, ( If -> '$run'(Then, Mark) ; '$run'(B, Mark) ).
'$run'((A ; B), Mark) :- !, ( '$run'(A, Mark) ; '$run'(B, Mark) ).
'$run'(Goal, _) :- Goal.

findall(Item, Goal, Items) :- '$open_bag', ( Goal, '$collect'(Item), fail ; '$close_bag'(Items) ).
aggregate_all(What, Goal, Count) :- ( What == count -> findall(x, Goal, All), length(All, Count) ; '$unsupported' ).

atom(X) :- '$symbol'(X), X \== [].
string(X) :- '$string'(X).
dif(X, Y) :- ( X \= Y -> true ; X \== Y, '$unsupported' ).

between(Low, High, X) :-
    (   integer(Low), integer(High), integer(X) -> Low =< X, X =< High
    ;   integer(Low), integer(High), var(X) -> Low =< High, '$between'(Low, High, X)
    ;   '$symbol'(High) -> '$unsupported'
    ;   '$raise'
    ).
'$between'(Low, _, Low).
'$between'(Low, High, X) :- Low < High, Next is Low + 1, '$between'(Next, High, X).

length(List, Length) :- ( nonvar(Length), \+ integer(Length) -> '$raise' ; '$length'(List, 0, Length) ).
'$length'(List, _, _) :- var(List), !, '$unsupported'.
'$length'([_|Rest], Passed, Length) :- !, Next is Passed + 1, '$length'(Rest, Next, Length).
'$length'(End, Passed, Length) :- ( End == [] -> Length = Passed ; '$raise' ).

member(X, List) :- '$member'(X, List).
memberchk(X, List) :- '$member'(X, List), !.
'$member'(X, [X|_]).
'$member'(X, [_|Rest]) :- '$member'(X, Rest).

append([], List, List).
append([X|Rest], List, [X|Joined]) :- append(Rest, List, Joined).

msort(List, Sorted) :- '$msort'(List, Sorted).

% Output is thrown away.
nl.
write(_).
writeln(_).
writeq(_).
print(_).
format(_).
format(_, _).
