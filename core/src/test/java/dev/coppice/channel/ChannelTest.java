package dev.coppice.channel;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.CancellationToken;
import dev.coppice.Contract;
import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.test.ManualClock;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChannelTest extends Contract {

    private final Channel<Integer> channel = Channel.bounded(1);
    private final Sender<Integer> sender = channel.sender();

    private Task<Void> blockedSend(ManualClock clock, int item) {
        Task<Void> task = runtime.spawnRoot("sender", () -> sender.send(item));
        clock.awaitIdle();
        return task;
    }

    @Test
    void oneReceiveWakesOneSenderInOrderAndACancelledSendersTurnPassesOn(ManualClock clock) {
        sender.send(0);
        List<Task<Void>> senders = IntStream.of(1, 2, 3).mapToObj(item -> blockedSend(clock, item)).toList();
        senders.getFirst().cancel();
        clock.awaitIdle();
        assertThat(channel.receive()).contains(0);
        assertThat(sender.trySend(9)).isEqualTo(Sender.Result.FULL);
        clock.awaitIdle();
        assertThat(senders).map(Task::state)
                .containsExactly(Task.State.CANCELLED, Task.State.SUCCEEDED, Task.State.RUNNING);
        assertThat(channel.receiveBatch(5)).containsExactly(2, 3);
        senders.getLast().join();
    }

    @Test
    void bufferedItemsComeBeforeTheEndWhichTheLastSenderBrings() {
        Sender<Integer> other = channel.sender();
        sender.close();
        assertThat(channel.tryReceive()).isInstanceOf(Received.Empty.class);
        other.send(1);
        other.close();
        assertThat(other.trySend(2)).isEqualTo(Sender.Result.CLOSED);
        assertThat(channel.receive()).contains(1);
        assertThat(channel.receive()).isEmpty();
        assertThat(channel.receive(HOUR)).isInstanceOf(Received.Ended.class);
    }

    @Test
    void closingTheReceiverFailsBlockedSenders(ManualClock clock) {
        sender.send(0);
        Task<Void> blocked = blockedSend(clock, 1);
        channel.close();
        assertThatThrownBy(blocked::join).isInstanceOf(ChannelClosedException.class);
        assertThat(channel.receiveBatch(5)).containsExactly(0);
    }

    @Test
    void errorReachesSendersAtOnceAndReceiversAfterTheBuffer() {
        sender.send(0);
        channel.fail(boom);
        assertThatThrownBy(() -> sender.send(1)).hasCause(boom);
        assertThat(channel.receive()).contains(0);
        assertThatThrownBy(channel::receive).hasCause(boom);
    }

    @Test
    void timedOutSendHasNotDeliveredAndCancelledReceiveHasNotConsumed(ManualClock clock) {
        Task<Optional<Integer>> receiver = runtime.spawnRoot("receiver", () -> channel.receive());
        clock.awaitIdle();
        receiver.cancel();
        clock.awaitIdle();
        sender.send(0);
        Task<Boolean> late = runtime.spawnRoot("sender", () -> sender.send(1, HOUR));
        clock.advance(HOUR);
        assertThat(late.join()).isFalse();
        assertThat(channel.receiveBatch(5)).containsExactly(0);
        assertThat(channel.receive(ofMillis(1))).isInstanceOf(Received.Empty.class);
    }

    @Test
    void fullChannelRefusesOrDropsAsChosenAndCountsIt() {
        Sender<Integer> refusing = runtime.<Integer>channel("refusing", 1, Overflow.REFUSE).sender();
        Channel<Integer> dropping = runtime.channel("dropping", 2, Overflow.DROP_OLDEST);
        refusing.send(0);
        assertThatThrownBy(() -> refusing.send(1)).isInstanceOf(OverloadedException.class);
        List.of(1, 2, 3).forEach(dropping.sender()::send);
        assertThat(dropping.receiveBatch(5)).containsExactly(2, 3);
        assertThat(runtime.snapshot().channels().get("refusing").refused()).isOne();
        assertThat(runtime.snapshot().channels().get("dropping").dropped()).isOne();
        dropping.close();
        assertThat(runtime.snapshot().channels()).containsOnlyKeys("refusing");
    }

    @Test
    void biasedSelectPrefersTheFirstBranchAndTheLoserConsumesNothing() {
        CancellationToken token = CancellationToken.create();
        token.cancel();
        sender.send(1);
        Select<Integer> select =
                Select.<Integer>biased().onCancelled(token, () -> 0).onReceive(channel, Optional::orElseThrow);
        assertThat(Stream.generate(select::await).limit(100)).containsOnly(0);
        assertThat(channel.size()).isOne();
    }

    @Test
    void fairSelectStarvesNoBranch() {
        Task<Integer> done = runtime.spawnRoot("t", () -> 1);
        done.join();
        Select<Integer> select = Select.<Integer>fair().onDone(done, Task::join)
                .onSend(sender, 7, () -> 2).onReceive(channel, _ -> 3);
        assertThat(Stream.generate(select::await).limit(1000)).containsOnly(1, 2, 3);
    }

    @Test
    void selectTimesOutWithoutSending(ManualClock clock) {
        sender.send(0);
        Task<String> select = runtime.spawnRoot("s",
                Select.<String>fair().onSend(sender, 1, () -> "sent").onTimeout(HOUR, () -> "timeout")::await);
        clock.advance(HOUR);
        assertThat(select.join()).isEqualTo("timeout");
        assertThat(channel.receiveBatch(5)).containsExactly(0);
    }

    @Test
    void slowReaderOfAWatchSeesOnlyTheLatestValueEvenAfterTheClose() {
        Watch<String> watch = Watch.of("a");
        watch.set("b");
        watch.update(old -> old + "c");
        watch.close();
        assertThat(watch.awaitChange(0)).contains(new Watch.Versioned<>("bc", 2));
        assertThat(watch.awaitChange(2)).isEmpty();
    }

    @Test
    void changeMadeJustBeforeTheReaderWaitsIsNotLost() {
        Watch<Integer> watch = Watch.of(0);
        runtime.runScope("s", scope -> IntStream.of(0, 1).forEach(parity -> scope.spawn("player", () -> {
            for (int turn = parity; turn < 50_000; turn += 2) {
                int mine = turn;
                watch.set(watch.awaitValue(value -> value == mine).orElseThrow() + 1);
            }
        })));
        assertThat(watch.current().value()).isEqualTo(50_000);
    }

    @Test
    void aClosedChannelGivesUpItsNameThoughItHasABacklog() {
        Channel<Integer> old = runtime.channel("jobs", 2, Overflow.WAIT);
        old.sender().send(1);
        assertThatThrownBy(() -> runtime.channel("jobs", 5, Overflow.WAIT)).hasMessageContaining("Close it first");
        old.close();
        assertThat(runtime.snapshot().channels().get("jobs").depth()).isOne();
        runtime.channel("jobs", 5, Overflow.WAIT);
        assertThat(old.receive()).contains(1);
        assertThat(runtime.snapshot().channels().get("jobs").capacity()).isEqualTo(5);
    }
}
