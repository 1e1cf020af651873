package example.troubled;

import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Gets into trouble on request, so that {@code benchmarks/reaction} can time what Coppice does about it. */
@SpringBootApplication
@RestController
public class Troubled {
    private static final Duration HOUR = Duration.ofHours(1);

    private final TaskRuntime runtime;

    Troubled(TaskRuntime runtime) {
        this.runtime = runtime;
    }

    public static void main(String[] args) {
        SpringApplication.run(Troubled.class, args);
    }

    @GetMapping("/hang")
    void hang() {
        runtime.runScope("hang", scope -> scope.spawn("sleeper", () -> Thread.sleep(HOUR)));
    }

    /** Holds every one of the JDK's carriers, which requests need, for a second. */
    @GetMapping("/stall")
    void stall() {
        long end = System.nanoTime() + Duration.ofSeconds(1).toNanos();
        for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
            Thread.startVirtualThread(() -> {
                while (System.nanoTime() < end) {
                    Thread.onSpinWait();
                }
            });
        }
    }

    @GetMapping("/crowd")
    void crowd() {
        for (int task = 0; task < 100_000; task++) {
            runtime.spawnRoot("member", () -> Tasks.sleep(HOUR));
        }
    }
}
