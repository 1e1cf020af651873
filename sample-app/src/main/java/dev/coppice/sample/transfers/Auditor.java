package dev.coppice.sample.transfers;

import dev.coppice.TaskRuntime;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.stereotype.Component;

/** A supervised service that checks the books. If the database is away, it fails and is restarted. */
@Component
class Auditor implements ApplicationRunner {
    private static final Logger LOG = LoggerFactory.getLogger(Auditor.class);
    private static final long TOTAL = 2_000_000;
    private static final Duration PERIOD = Duration.ofSeconds(10);

    private final TaskRuntime runtime;
    private final Ledger ledger;

    Auditor(TaskRuntime runtime, Ledger ledger) {
        this.runtime = runtime;
        this.ledger = ledger;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        runtime.supervise("auditor", stop -> {
            while (!stop.await(PERIOD)) {
                audit();
            }
            LOG.info("The last audit found a total of {}.", audit());
        });
    }

    private long audit() {
        long total = ledger.accounts().stream().mapToLong(Ledger.Account::balance).sum();
        if (total != TOTAL) {
            LOG.error("The accounts hold {} instead of {}.", total, TOTAL);
        }
        return total;
    }
}
