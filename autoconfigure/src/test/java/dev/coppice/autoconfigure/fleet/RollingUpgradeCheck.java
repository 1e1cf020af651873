package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.fleet.Shops.Replica;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replicas of the last release and of this checkout share a limit, on the way up and on the way back. It needs the
 * release's jars, so scripts/check-compatibility runs it.
 */
class RollingUpgradeCheck {
    private static final int TOTAL = 30;

    private final Path release = Path.of(System.getProperty("released"));
    private final Deque<Replica> running = new ArrayDeque<>();

    private void join(Replica replica) throws Exception {
        running.add(replica);
        replica.load(40);
        awaitEqualShares();
    }

    private void stopTheOldest() throws Exception {
        Replica oldest = running.remove();
        Shops.signal("TERM", oldest.process());
        oldest.process().waitFor();
        awaitEqualShares();
    }

    private void awaitEqualShares() {
        eventually(() -> running.stream().allMatch(replica -> replica.running() == TOTAL / running.size()));
    }

    @Test
    void theTotalHoldsAndIsUsedThroughAnUpgradeAndARollback(@TempDir Path folder) throws Exception {
        try (Shops shops = new Shops(folder)) {
            join(shops.addOf(release, TOTAL));
            join(shops.addOf(release, TOTAL));
            assertThat(running).allSatisfy(old -> assertThat(old.log()).content().contains("> runs on " + release));

            for (int replaced = 0; replaced < 2; replaced++) {
                join(shops.add(1, TOTAL).getFirst());
                stopTheOldest();
            }
            join(shops.addOf(release, TOTAL));
            stopTheOldest();

            assertThat(shops.downstream.most()).isEqualTo(TOTAL);
            for (Replica replica : running) {
                assertThat(replica.findings()).doesNotContain("FLEET_");
            }
        }
    }
}
