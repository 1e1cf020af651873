package dev.coppice.sample.chain;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.time.Duration;
import org.springframework.context.annotation.Profile;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Passes a request on to the next service. The last of the chain can serve 20 a second. */
@RestController
@Profile("chain")
class ChainController {
    private final NextService next;
    private final Limit capacity;

    ChainController(NextService next, TaskRuntime runtime) {
        this.next = next;
        this.capacity = runtime.limit("chain");
    }

    @GetMapping({"/chain", "/chain/checkout"})
    String serve() {
        return next.exists() ? next.call() : capacity.call(() -> {
            Tasks.sleep(Duration.ofMillis(100));
            return "done";
        });
    }
}
