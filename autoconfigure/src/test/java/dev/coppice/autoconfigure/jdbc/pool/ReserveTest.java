package dev.coppice.autoconfigure.jdbc.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReserveTest {

    private final Reserve reserve = new Reserve();

    private static Loans.Held holding(int own, int minutesAgo) {
        return new Loans.Held(own, false, System.nanoTime() - TimeUnit.MINUTES.toNanos(minutesAgo));
    }

    @Test
    void oneConnectionIsKeptBesideThoseThatTheGateDoesNotCountUntilSecondBorrowsEnd() {
        assertThat(reserve.limit(10, 0)).isEqualTo(10);
        reserve.enter(holding(5, 0), 10);
        assertThat(List.of(reserve.limit(10, 0), reserve.limit(10, 2))).containsExactly(9, 7);
        reserve.enter(holding(1, 11), 10);
        assertThat(reserve.limit(10, 0)).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"0, 4", "11, 9"})
    void onlyARecentDeadlockOfDeeperNestingLowersTheLimitFurther(int minutesAgo, int limit) {
        Loans.Held held = holding(2, minutesAgo);
        assertThat(IntStream.range(0, 5).mapToObj(_ -> reserve.enter(held, 10)))
                .containsExactly(true, true, true, true, false);
        IntStream.range(0, 5).forEach(_ -> reserve.leave(held));

        assertThat(reserve.enter(holding(1, 0), 10)).isTrue();
        assertThat(reserve.limit(10, 0)).isEqualTo(limit);
    }

    @Test
    void aDeadlockLowersTheLimitWhicheverOfItsCallersAsksLast() {
        reserve.enter(holding(2, 0), 10);
        assertThat(IntStream.range(0, 8).filter(_ -> !reserve.enter(holding(1, 0), 10))).containsExactly(7);
        assertThat(reserve.limit(10, 0)).isEqualTo(4);
    }

    @Test
    void oneThreadThatHasBorrowedTheWholePoolIsNotRefused() {
        assertThat(reserve.enter(holding(10, 0), 10)).isTrue();
    }
}
