package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.fleet.Simulation.CALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.Server;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** It also prints the load on Redis, for docs/performance.md. */
@Tag("slow")
class ThousandReplicasTest {
    private static final int REPLICAS = 1000;

    @ParameterizedTest
    @ValueSource(ints = {3000, 20_000})
    void neverAboveTheTotalAndSoonNearIt(int total) throws Exception {
        try (Server server = Server.redis(); Jedis redis = new Jedis("127.0.0.1", server.port())) {
            Simulation fleet = new Simulation(redis, total);
            fleet.loss = 0.005;
            IntStream.range(0, REPLICAS).forEach(_ -> fleet.add(total, 0));
            fleet.run(8000);
            redis.configResetStat();
            long start = fleet.now;
            long callsBefore = fleet.calls;

            int even = 2 * total / REPLICAS;
            List<IntUnaryOperator> loads = List.of(_ -> even, index -> index == 0 ? total : 0,
                    index -> index == 1 ? total : 0, index -> index % 10 == 0 ? 10 * even : 0,
                    index -> index % 10 == 5 ? 10 * even : 0, _ -> even);
            for (IntUnaryOperator load : loads) {
                IntStream.range(0, REPLICAS).forEach(index -> fleet.replicas.get(index).load(load.applyAsInt(index)));
                for (int crash = 0; crash < 3; crash++) {
                    fleet.replicas.get(REPLICAS - 1 - fleet.random.nextInt(100)).kill();
                    fleet.add(total, 0);
                }
                fleet.run(3000 + CALL);
                assertThat(fleet.run(2000)).as("load %d", loads.indexOf(load)).isGreaterThanOrEqualTo(total * 9 / 10);
                assertThat(fleet.mostAllowed()).isLessThanOrEqualTo(total + fleet.takenInAnOutage);
            }

            assertThat(fleet.takenInAnOutage).as("each had lost two calls in a row").isLessThan(REPLICAS / 100);

            double seconds = (fleet.now - start) / 1000.0;
            double rate = (fleet.calls - callsBefore) / seconds;
            assertThat(rate).isLessThan(1.5 * REPLICAS);
            Matcher spent = Pattern.compile("cmdstat_evalsha:calls=\\d+,usec=(\\d+)")
                    .matcher(redis.info("commandstats"));
            assertThat(spent.find()).isTrue();
            System.out.printf("%d permits: %.0f calls a second, %.1f%% of a core, %d KB%n", total, rate,
                    Long.parseLong(spent.group(1)) / seconds / 10_000, redis.memoryUsage(Simulation.KEY, 0) / 1000);
        }
    }
}
