package dev.coppice.autoconfigure.tracing;

import dev.coppice.CancelCause;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.RuntimeListener;
import dev.coppice.spi.TaskWrapper;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Observes the tasks that start inside an observation. Work outside one begins no trace. */
final class TaskObservations implements TaskWrapper, RuntimeListener {

    private static final String TASK = "coppice.task";
    private static final String WAIT = "coppice.wait";

    /** A large batch would fill the exporter's queue, which then drops the spans of other requests. */
    private static final int MOST_PER_TRACE = 200;

    private final ObservationRegistry registry;

    TaskObservations(ObservationRegistry registry) {
        this.registry = registry;
    }

    static boolean gaveRiseTo(String meter) {
        return meter.equals(TASK) || meter.equals(TASK + ".active") || meter.endsWith("." + WAIT);
    }

    @Override
    public <T extends @Nullable Object> T call(String name, Callable<T> body) throws Exception {
        if (currentWithRoom() == null || !(Caller.current() instanceof Caller task)) {
            return body.call();
        }
        Observation observation = Observation.createNotStarted(TASK, registry).contextualName(name)
                .highCardinalityKeyValue("coppice.path", task.path()).start();
        try (Observation.Scope _ = observation.openScope()) {
            return body.call();
        } catch (Throwable failure) {
            if (!(task.cancellation() instanceof Cancellation cut) || cut.cause() == CancelCause.DEADLINE
                    || cut.isOutrankedBy(failure)) {
                observation.error(failure);
            }
            throw failure;
        } finally {
            if (task.cancellation() instanceof Cancellation cut) {
                observation.lowCardinalityKeyValue("coppice.cancelled", wordFor(cut));
            }
            try (Caller.Deferral _ = task.deferInterrupts()) { // A handler may export at once.
                observation.stop();
            }
        }
    }

    @Override
    public void waited(String kind, String gate, Duration time) {
        if (currentWithRoom() instanceof Observation observation) {
            String end = Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cut
                    ? ", and was cancelled: " + wordFor(cut) : "";
            observation.event(Observation.Event.of(
                    WAIT, "waited " + time.toMillis() + " ms for " + kind + " '" + gate + "'" + end));
        }
    }

    private static String wordFor(Cancellation cancellation) {
        return cancellation.cause().name().toLowerCase(Locale.ROOT);
    }

    /** The thread's observation, unless this process has added enough to its trace. */
    private @Nullable Observation currentWithRoom() {
        Observation current = registry.getCurrentObservation();
        if (current == null || current.isNoop()) {
            return null;
        }
        Observation top = current;
        while (top.getContextView().getParentObservation() instanceof Observation parent && !parent.isNoop()) {
            top = parent;
        }
        AtomicInteger added = top.getContext().computeIfAbsent(TASK, _ -> new AtomicInteger());
        return added.get() < MOST_PER_TRACE && added.incrementAndGet() <= MOST_PER_TRACE ? current : null;
    }
}
