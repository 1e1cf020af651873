package dev.coppice.channel;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Contract;
import dev.coppice.Scope;
import dev.coppice.Task;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChannelStressTest extends Contract {

    private static final int ITEMS = 1_000_000;
    private static final int SIDES = 4;

    private final List<Channel<Integer>> channels = List.of(Channel.bounded(1), Channel.bounded(16));
    private final List<Sender<Integer>> senders = channels.stream().map(Channel::sender).toList();
    private final AtomicIntegerArray received = new AtomicIntegerArray(ITEMS);
    private final AtomicInteger total = new AtomicInteger();
    private final AtomicReferenceArray<Task<Void>> victims = new AtomicReferenceArray<>(2 * SIDES);
    private final AtomicInteger cancellations = new AtomicInteger();

    @Test
    void millionItemsUnderRandomCancellationAreNeitherLostNorDuplicated() {
        runtime.runScope("s", scope -> IntStream.range(0, SIDES).forEach(side -> {
            Random sending = new Random(side);
            Random receiving = new Random(SIDES + side);
            AtomicInteger next = new AtomicInteger(side);
            keepGoing(scope, side, () -> next.get() < ITEMS, () -> {
                if (send(next.get(), sending)) {
                    next.addAndGet(SIDES);
                }
            });
            keepGoing(scope, SIDES + side, () -> total.get() < ITEMS, () -> receive(receiving).forEach(item -> {
                received.incrementAndGet(item);
                if (total.incrementAndGet() == ITEMS) {
                    senders.forEach(Sender::close);
                }
            }));
        }));
        assertThat(IntStream.range(0, ITEMS).filter(item -> received.get(item) != 1).limit(10)).isEmpty();
        assertThat(cancellations).hasValueGreaterThan(1000);
    }

    /** Repeats a step in a task that others may cancel, and starts another each time that they do. */
    private void keepGoing(Scope scope, int seat, BooleanSupplier unfinished, Runnable step) {
        scope.spawn("keeper", () -> {
            Random random = new Random(-seat);
            while (unfinished.getAsBoolean()) {
                Task<Void> task = scope.spawn("victim", () -> {
                    while (unfinished.getAsBoolean()) {
                        step.run();
                        Task<Void> victim = random.nextInt(200) == 0 ? victims.get(random.nextInt(2 * SIDES)) : null;
                        if (victim != null && victim.cancel()) {
                            cancellations.incrementAndGet();
                        }
                    }
                });
                victims.set(seat, task);
                task.joinOr(null);
            }
        });
    }

    private boolean send(int item, Random random) {
        Sender<Integer> one = senders.get(random.nextInt(2));
        return switch (random.nextInt(3)) {
            case 0 -> one.trySend(item) == Sender.Result.SENT;
            case 1 -> one.send(item, ofNanos(random.nextInt(100_000)));
            default -> Select.<Boolean>fair()
                    .onSend(senders.get(0), item, () -> true).onSend(senders.get(1), item, () -> true).await();
        };
    }

    private List<Integer> receive(Random random) {
        if (random.nextInt(8) == 0) {
            return channels.get(random.nextInt(2)).receive(ofNanos(1000)) instanceof Received.Item<Integer> item
                    ? List.of(item.value()) : List.of();
        }
        return Select.<Optional<Integer>>fair().onReceive(channels.get(0), item -> item)
                .onReceive(channels.get(1), item -> item).await().stream().toList();
    }
}
