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
time(Goal) :- Goal.
$(Goal) :- ( Goal -> true ; '$raise' ).

% The machine finds a catch by its '$caught', and Exited must be the first variable. Which error a built-in raised is
% not known, so only a catcher that takes any will do for that.
catch(Goal, Catcher, Recovery) :- '$catch'(_, Goal, Catcher, Recovery).
'$catch'(Exited, Goal, Catcher, Recovery) :-
    '$bags'(Bags, Items),
    ( Goal, Exited = true ; '$caught'(Bags, Items, Balls), '$recover'(Balls, Catcher, Recovery) ).
'$recover'([Ball], Catcher, Recovery) :- ( Ball = Catcher -> Recovery ; throw(Ball) ).
'$recover'([], Catcher, Recovery) :-
    (   Catcher = error(Kind, _) -> ( var(Kind) -> Recovery ; '$unsupported' )
    ;   '$raise'
    ).

phrase(Body, List) :- phrase(Body, List, []).
phrase(Body, List, Rest) :-
    (   var(Body) -> '$raise'
    ;   is_list(Body) -> '$append'(Body, Rest, List)
    ;   Body = (First, Second) -> phrase(First, List, Middle), phrase(Second, Middle, Rest)
    ;   '$string'(Body) -> '$unsupported'
    ;   call(Body, List, Rest)
    ).

% A call sees the facts as they were when it began.
assert(Fact) :- assertz(Fact).
retract(Fact) :- '$view'(Fact, 0, View), '$each'(Fact, View, Found), '$erase'(Fact, Found).
retractall(Fact) :- ( retract(Fact), fail ; true ).
'$stored'(Fact) :- '$view'(Fact, 1, View), '$each'(Fact, View, _).
'$each'(Fact, View, Found) :-
    '$next'(Fact, View, Next), ( '$fact'(Fact, Next), Found = Next ; '$each'(Fact, Next, Found) ).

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
'$length'(List, Passed, Length) :-
    var(List), !,
    ( var(Length) -> '$unsupported' ; Length < 0 -> '$raise' ; More is Length - Passed, More >= 0, '$fresh'(More, List) ).
'$length'([_|Rest], Passed, Length) :- !, Next is Passed + 1, '$length'(Rest, Next, Length).
'$length'(End, Passed, Length) :- ( End == [] -> Length = Passed ; '$raise' ).

'$fresh'(Count, List) :- ( Count =:= 0 -> List = [] ; List = [_|Rest], Less is Count - 1, '$fresh'(Less, Rest) ).

numlist(Low, High, List) :-
    ( integer(Low), integer(High) -> Low =< High, findall(X, '$between'(Low, High, X), List) ; '$raise' ).
succ(X, Y) :-
    (   integer(X), X >= 0, ( var(Y) ; integer(Y), Y >= 0 ) -> Y is X + 1
    ;   var(X), integer(Y), Y >= 0 -> Y > 0, X is Y - 1
    ;   '$raise'
    ).

atom_concat(Front, Back, Joined) :-
    (   nonvar(Front), nonvar(Back), var(Joined) -> '$join'([Front, Back], '', Joined)
    ;   atom(Joined), ( var(Front) ; atom(Front) ), ( var(Back) ; atom(Back) ) ->
        atom_codes(Joined, All), '$append'(Start, End, All), atom_codes(Front, Start), atom_codes(Back, End)
    ;   '$unsupported'
    ).
atomic_list_concat(Parts, Joined) :- '$join'(Parts, '', Joined).
atomic_list_concat(Parts, Between, Joined) :- '$join'(Parts, Between, Joined).
'$join'(Parts, Between, Joined) :-
    (   ground(Parts-Between), var(Joined) ->
        atom_codes(Between, Gap), '$spell'(Parts, Gap, Codes), atom_codes(Joined, Codes)
    ;   '$unsupported'
    ).
'$spell'([], _, []).
'$spell'([Part|Parts], Gap, Codes) :-
    atom_codes(Part, Own),
    ( Parts == [] -> Codes = Own ; '$append'(Own, After, Codes), '$append'(Gap, Rest, After), '$spell'(Parts, Gap, Rest) ).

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

foldl(Goal, Xs, Start, End) :- '$foldl'(Xs, Goal, Start, End).
'$foldl'([], _, End, End).
'$foldl'([X|Xs], Goal, So, End) :- call(Goal, X, So, Next), '$foldl'(Xs, Goal, Next, End).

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
