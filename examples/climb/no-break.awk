# Counts the primes up to a limit.
BEGIN {
    for (n = 2; n <= 4000; n++) {
        prime = 1
        for (d = 2; d < n; d++) if (n % d == 0) prime = 0
        count += prime
    }
    print count
}
