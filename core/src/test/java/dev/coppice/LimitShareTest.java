package dev.coppice;

import static dev.coppice.Support.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.LimitShare;
import dev.coppice.spi.Tunable;
import dev.coppice.test.ManualClock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LimitShareTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("fixed", 50, 1000, HOUR).limit("strict", 1000, 0, HOUR)
                .adaptiveLimit("adaptive", 500, 1000, HOUR);
    }

    private LimitShare shareOf(String limit, int permits) {
        LimitShare share = Extensions.of(runtime).share(limit);
        share.set(permits);
        return share;
    }

    private List<Task<Boolean>> hold(String limit, int callers) {
        return Stream.generate(() -> runtime.spawnRoot("caller", () -> runtime.limit(limit).call(this::startAndHold)))
                .limit(callers).toList();
    }

    private void finish(List<Task<Boolean>> callers) {
        release.complete(null);
        callers.forEach(Task::join);
    }

    @Test
    void theLowerOfTheShareAndTheLimitsOwnPermitsApplies() {
        Limit limit = runtime.limit("fixed");
        LimitShare share = shareOf("fixed", 70);
        assertThat(limit.permits()).isEqualTo(50);
        limit.resize(80);
        assertThat(limit.permits()).isEqualTo(70);
        assertThat(share.ceiling()).isEqualTo(80);

        Tunable tunable = Extensions.of(runtime).diagnostics().tunables().stream()
                .filter(each -> each.prefix().equals("coppice.limits.fixed")).findFirst().orElseThrow();
        Map<String, Object> values = new HashMap<>(tunable.values().get());
        values.put("adaptive", true);
        tunable.change().accept(values);
        assertThat(limit.permits()).isEqualTo(16);
        share.set(3);
        assertThat(limit.permits()).isEqualTo(3);
        assertThatThrownBy(() -> share.set(-1)).hasMessageContaining("'fixed' must be between 0 and");
    }

    @Test
    void withNoShareCallersWaitForOne(ManualClock clock) {
        LimitShare share = shareOf("fixed", 0);
        List<Task<Boolean>> callers = hold("fixed", 3);
        clock.awaitIdle();
        clock.advance(ofMillis(2500));
        assertThat(List.of(share.inUse(), share.sampleDemand())).containsExactly(0, 3);
        assertThat(runtime.snapshot().saturation()).isFinite();

        share.set(2);
        assertThat(share.inUse()).isEqualTo(2);
        finish(callers);
    }

    @Test
    void aCallBetweenTwoSamplesIsDemand() {
        LimitShare share = shareOf("fixed", 5);
        runtime.limit("fixed").run(() -> {});

        assertThat(List.of(share.sampleDemand(), share.sampleDemand())).containsExactly(1, 0);
    }

    @Test
    void aBatchAsksForTwiceItsShareUpToTheCeiling() {
        LimitShare share = shareOf("fixed", 10);
        Task<List<Boolean>> batch = runtime.spawnRoot("batch", () ->
                runtime.batch(runtime.limit("fixed")).map(Collections.nCopies(100, 1), _ -> startAndHold()));
        eventually(() -> runtime.limit("fixed").waiting() == 1);
        assertThat(share.sampleDemand()).isEqualTo(20);

        share.set(40);
        eventually(() -> share.inUse() == 40 && runtime.limit("fixed").waiting() == 1);
        assertThat(share.sampleDemand()).isEqualTo(50);
        release.complete(null);
        assertThat(batch.join()).hasSize(100);
    }

    @Test
    void refusedCallsAreDemandForAsLongAsTheyWouldHaveRun(ManualClock clock) {
        Limit limit = runtime.limit("strict");
        LimitShare share = shareOf("strict", 1);
        limit.run(() -> clock.advance(ofMillis(200)));
        share.set(0);
        int demand = 0;
        for (int sample = 0; sample < 100; sample++) {
            assertThatThrownBy(() -> limit.run(() -> {})).isInstanceOf(OverloadedException.class)
                    .hasMessageContaining("Raise coppice.limits.strict.fleet-permits");
            clock.advance(ofMillis(10));
            demand = share.sampleDemand();
        }

        assertThat(demand).isEqualTo(20);
        assertThat(share.sampleDemand()).isZero();
    }

    @Test
    void aLineThatWaitsForALargerShareIsNotOverloadAtOnce(ManualClock clock) {
        Limit limit = runtime.limit("adaptive");
        shareOf("adaptive", 1);
        runtime.spawnRoot("first", () -> limit.call(() -> 1)).join();
        clock.advance(ofMillis(10_000)); // A cold gate is patient anyway.
        List<Task<Void>> callers = new ArrayList<>();
        int tenths = 0;
        for (; tenths < 50 && runtime.snapshot().gates().stream().noneMatch(GateSnapshot::overloaded); tenths++) {
            clock.advance(ofMillis(100));
            for (int caller = 0; caller < (tenths == 0 ? 50 : 2); caller++) {
                callers.add(runtime.root("caller").spawn(() -> limit.run(() -> Tasks.sleep(ofMillis(100)))));
            }
            clock.awaitIdle();
        }
        callers.forEach(Task::cancel);

        assertThat(tenths).isEqualTo(31);
    }

    @Test
    void anAdaptiveLimitAsksForNoMoreThanItCouldGrowTo(ManualClock clock) {
        LimitShare share = shareOf("adaptive", 100);
        List<Task<Boolean>> callers = hold("adaptive", 60);
        clock.awaitIdle();

        assertThat(List.of(share.inUse(), share.sampleDemand())).containsExactly(16, 32);
        finish(callers);
    }
}
