package dev.coppice.internal.incident;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.TaskDump;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Feeds the recorder's parts a tick at a time. */
class IncidentsTest {

    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final Incidents incidents = new Incidents(ofSeconds(10), () -> List::of);
    private final FindingLog log = new FindingLog();
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private List<TaskDump.Slow> slow = List.of();
    private Log.Sink before;
    private int second;
    private long refused;

    @BeforeEach
    void listen() {
        before = Log.use((level, message, _) -> {
            if (message.contains("'a")) {
                lines.add(level + " " + message);
            }
        });
    }

    @AfterEach
    void stopListening() {
        Log.use(before);
    }

    /** Each waiter is also one refusal. */
    private void tick(int waiting, Finding... findings) {
        refused += waiting;
        GateSnapshot gate = new GateSnapshot(GateSnapshot.Kind.LIMIT, "stock", 2, 2, waiting, false, Duration.ZERO,
                Duration.ZERO, 0, refused, List.of(), 0, 0, Duration.ZERO, second, ofSeconds(second));
        Instant at = START.plusSeconds(second++);
        incidents.update(new Moment(at, List.of(findings), List.of(), List.of(gate), Map.of(), slow));
        log.update(List.of(findings), at);
    }

    private void calm(int ticks) {
        IntStream.range(0, ticks).forEach(_ -> tick(0));
    }

    private static Finding full(String subject, String evidence) {
        return new Finding(Finding.Type.SATURATED_LIMIT, subject, evidence, "Raise it.");
    }

    @Test
    void anIncidentRunsFromItsFirstFindingUntilItsLastHasGoneAndKeepsEachAtItsWorst() {
        Finding cause = new Finding(Finding.Type.SLOW_DEPENDENCY, "host", "Slow.", "Fix it.");
        calm(100);
        tick(5, full("stock", "5 wait."));
        tick(90, cause, full("stock", "90 wait.").withCause(cause.id()));
        tick(1, full("stock", "1 waits."));
        tick(0, cause);
        assertThat(incidents.list()).singleElement().extracting(Incident::endedAt).isNull();
        calm(600);

        Incident incident = incidents.list().getFirst();
        assertThat(List.of(incident.startedAt(), incident.endedAt())).containsExactly(at(100), at(104));
        assertThat(incident.findings()).containsExactly(new Incident.Episode(cause, at(101), at(101), at(104)),
                new Incident.Episode(full("stock", "90 wait.").withCause(cause.id()), at(100), at(101), at(103)));
        List<Incident.Sample> samples = incident.gates().getFirst().samples();
        assertThat(samples.getFirst().at()).isEqualTo(at(40));
        assertThat(samples.get(61)).isEqualTo(new Incident.Sample(at(101), 2, 2, 90, 90, 1, ofSeconds(1)));
    }

    private static Instant at(int second) {
        return START.plusSeconds(second);
    }

    @Test
    void aFindingThatFlickersIsOneLineAtEachEndAndItsTextCannotForgeAnother() {
        for (int round = 0; round < 5; round++) {
            tick(1, full("a\nb", "It is\r\nfull."));
            tick(0);
        }
        calm(10);

        assertThat(incidents.list()).hasSize(1);
        assertThat(lines).containsExactly(
                "WARNING Finding SATURATED_LIMIT 'a\\u000ab' began. It is\\u000d\\u000afull. Remedy: Raise it.",
                "INFO Finding SATURATED_LIMIT 'a\\u000ab' ended after 9 s.");
    }

    @Test
    void theLastFiftyAreKept() {
        for (int number = 0; number < 60; number++) {
            tick(1, full("limit " + number, ""));
            calm(3);
        }

        assertThat(incidents.list()).map(each -> each.findings().getFirst().finding().subject()).hasSize(50)
                .startsWith("limit 59").endsWith("limit 10");
    }

    @Test
    void oneThatLastsForHoursStaysSmallAndLosesNoRefusalNorItsWorstFinding() {
        calm(60);
        String essay = "x".repeat(10_000);
        for (int number = 0; number < 10_000; number++) {
            slow = List.of(new TaskDump.Slow(number + essay, at(second), ofSeconds(1), true, essay,
                    Collections.nCopies(20, essay), List.of(new TaskDump.Wait(essay, ofSeconds(1)))));
            tick(number == 77 ? 500 : 1, full("for good", essay), full(number + " " + essay.substring(9700), essay));
        }

        Incident incident = incidents.list().getFirst();
        List<Incident.Sample> samples = incident.gates().getFirst().samples();
        assertThat(samples).hasSizeLessThanOrEqualTo(160).anyMatch(sample -> sample.waiting() == 500);
        assertThat(samples.stream().mapToLong(Incident.Sample::refused).sum()).isEqualTo(refused);
        assertThat(incident.findings()).map(each -> each.finding().subject().split(" ")[0]).hasSize(20)
                .contains("77", "9999");
        assertThat(incident.toString()).hasSizeLessThan(70_000);
    }

    @Test
    void slowTreesAreKeptBySortAndNotByAge() {
        for (String name : List.of("first", "second", "second")) {
            slow = IntStream.rangeClosed(1, 99).mapToObj(millis ->
                    new TaskDump.Slow(name, at(second), ofMillis(millis), true, null, List.of())).toList();
            tick(1, full("stock", ""));
        }

        assertThat(incidents.list().getFirst().slow()).map(tree -> tree.name() + " " + tree.duration().toMillis())
                .containsExactly("second 50", "first 50");
    }
}
