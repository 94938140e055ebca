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
bagof(Item, Goal, Items) :-
    '$quantified'(Goal, Item, Plain, Hidden),
    term_variables(Hidden, Bound), term_variables(Bound-Plain, All), '$append'(Bound, Free, All),
    findall(Free-Item, Plain, Pairs), findall(Key, '$member'(Key-_, Pairs), Keys), sort(Keys, Groups),
    '$member'(Free, Groups), findall(Found, '$member'(Free-Found, Pairs), Items).
setof(Item, Goal, Set) :- bagof(Item, Goal, Items), sort(Items, Set).
'$quantified'(Goal, Hidden, Plain, All) :-
    ( nonvar(Goal), Goal = More^Inner -> '$quantified'(Inner, More-Hidden, Plain, All) ; Plain = Goal, All = Hidden ).

aggregate_all(count, Goal, Count) :- !, '$open_count', ( Goal, '$count', fail ; '$close_count'(Found) ), Count = Found.
aggregate_all(sum(X), Goal, Sum) :- !, findall(X, Goal, All), '$fold'(All, sum, 0, Sum).
aggregate_all(max(X), Goal, Most) :- !, findall(X, Goal, [First|Rest]), '$fold'(Rest, max, First, Most).
aggregate_all(min(X), Goal, Least) :- !, findall(X, Goal, [First|Rest]), '$fold'(Rest, min, First, Least).
aggregate_all(bag(X), Goal, Items) :- !, findall(X, Goal, Items).
aggregate_all(set(X), Goal, Set) :- !, findall(X, Goal, Items), sort(Items, Set).
aggregate_all(_, _, _) :- '$unsupported'.

sum_list(List, Sum) :- '$fold'(List, sum, 0, Sum).
max_list([First|Rest], Most) :- '$fold'(Rest, max, First, Most).
min_list([First|Rest], Least) :- '$fold'(Rest, min, First, Least).
'$fold'([], _, Total, Total).
'$fold'([X|Rest], How, So, Total) :-
    ( How == sum -> Next is So + X ; How == max -> Next is max(So, X) ; Next is min(So, X) ),
    '$fold'(Rest, How, Next, Total).

atom(X) :- '$symbol'(X), X \== [].
string(X) :- '$string'(X).
callable(X) :- ( atom(X) -> true ; compound(X) ).
is_list(X) :- nonvar(X), ( X = [_|Rest] -> is_list(Rest) ; X == [] ).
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

append(Front, Back, Joined) :- '$append'(Front, Back, Joined).
'$append'([], List, List).
'$append'([X|Rest], List, [X|Joined]) :- '$append'(Rest, List, Joined).

last(List, X) :- '$append'(_, [X], List).
nth0(Place, List, X) :- '$append'(Front, [X|_], List), length(Front, Place).
nth1(Place, List, X) :- '$append'(Front, [X|_], List), length([X|Front], Place).
reverse(List, Reversed) :- '$reverse'(List, [], Reversed).
'$reverse'([], Reversed, Reversed).
'$reverse'([X|Rest], So, Reversed) :- '$reverse'(Rest, [X|So], Reversed).

select(X, List, Rest) :- '$select'(X, List, Rest).
'$select'(X, [X|Rest], Rest).
'$select'(X, [Y|List], [Y|Rest]) :- '$select'(X, List, Rest).

maplist(Goal, Xs) :- '$map'(Xs, Goal).
maplist(Goal, Xs, Ys) :- '$map'(Xs, Ys, Goal).
'$map'([], _).
'$map'([X|Xs], Goal) :- call(Goal, X), '$map'(Xs, Goal).
'$map'([], [], _).
'$map'([X|Xs], [Y|Ys], Goal) :- call(Goal, X, Y), '$map'(Xs, Ys, Goal).

include(Test, List, Kept) :- '$split'(List, Test, Kept, _).
exclude(Test, List, Dropped) :- '$split'(List, Test, _, Dropped).
'$split'([], _, [], []).
'$split'([X|Xs], Test, Kept, Dropped) :-
    ( call(Test, X) -> Kept = [X|Ks], Dropped = Ds ; Kept = Ks, Dropped = [X|Ds] ),
    '$split'(Xs, Test, Ks, Ds).

msort(List, Sorted) :- '$msort'(List, Sorted).

% Output is thrown away.
nl.
tab(_).
write(_).
writeln(_).
writeq(_).
print(_).
format(_).
format(_, _).
