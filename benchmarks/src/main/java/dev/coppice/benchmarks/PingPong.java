package dev.coppice.benchmarks;

import dev.coppice.CheckedConsumer;
import dev.coppice.channel.Channel;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Pairs of tasks that pass a ball to and fro, over two queues with one slot each. Times are for one round trip. */
public class PingPong extends Workload {
    private static final String BALL = "ball";

    @Param({"coppice", "jdk", "ArrayBlockingQueue", "LinkedBlockingQueue", "Jox"})
    public String contender = "";

    @Override
    String contender() {
        return contender;
    }

    @Benchmark
    @OperationsPerInvocation(10_000)
    @Row(name = "Ping-pong, one pair")
    public long onePair() throws Exception {
        return play(1, 10_000);
    }

    @Benchmark
    @OperationsPerInvocation(100_000)
    @Row(name = "Ping-pong, 1,000 pairs")
    public long thousandPairs() throws Exception {
        return play(1000, 100);
    }

    private long play(int pairs, int trips) throws Exception {
        List<Lane> lanes = Stream.generate(this::newLane).limit(2L * pairs).toList();
        return subject.fanOut(2 * pairs, player -> {
            Lane in = lanes.get(player);
            Lane out = lanes.get(player ^ 1);
            for (int trip = 0; trip < trips; trip++) {
                if (player % 2 == 0) {
                    out.send.accept(BALL);
                    in.receive.call();
                } else {
                    out.send.accept(in.receive.call());
                }
            }
            return trips;
        });
    }

    private Lane newLane() {
        return switch (contender) {
            case "ArrayBlockingQueue" -> Lane.of(new ArrayBlockingQueue<>(1));
            case "LinkedBlockingQueue" -> Lane.of(new LinkedBlockingQueue<>(1));
            case "Jox" -> {
                var channel = com.softwaremill.jox.Channel.<String>newBufferedChannel(1);
                yield new Lane(channel::send, channel::receive);
            }
            default -> {
                Channel<String> channel = Channel.bounded(1);
                yield new Lane(channel.sender()::send, () -> channel.receive().orElseThrow());
            }
        };
    }

    private record Lane(CheckedConsumer<String, Exception> send, Callable<String> receive) {
        static Lane of(BlockingQueue<String> queue) {
            return new Lane(queue::put, queue::take);
        }
    }
}
