package dev.coppice.sample.incidents;

import dev.coppice.DeadlineExceededException;
import dev.coppice.Interval;
import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.Scope;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.time.Duration;
import java.util.function.Consumer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.web.client.HttpServerErrorException;

/** Requests that run out of time, or that come faster than they are served. */
@Component
class Deadlines {

    private static final Duration HOLD = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofMillis(500);
    private static final int CROWD = 20;

    private final TaskRuntime runtime;
    private final OwnRoutes routes;
    private final Duration length;

    Deadlines(TaskRuntime runtime, OwnRoutes routes, @Value("${sample.incident-length}") Duration length) {
        this.runtime = runtime;
        this.routes = routes;
        this.length = length;
    }

    void callASlowService(Scope scope) {
        arrive(scope, CROWD, length.dividedBy(CROWD),
                request -> request.timeout(PATIENCE).run(_ -> routes.get("/incidents/slow-service")));
    }

    void callAFailingService() {
        for (int request = 0; request < CROWD; request++) {
            try {
                runtime.rootScope(RootScope.REQUEST, "unlucky").run(_ -> routes.get("/incidents/unavailable"));
            } catch (HttpServerErrorException unavailable) {
                // That is the finding.
            }
        }
    }

    /** The limit first learns what is usual. */
    void callAServiceThatSlowsDown(Scope scope) {
        arrive(scope, CROWD, HOLD.multipliedBy(3), request -> request.run(_ -> useTheSlowLimit()));
        arrive(scope, CROWD, HOLD.multipliedBy(3), request -> request.timeout(PATIENCE.multipliedBy(4))
                .run(_ -> runtime.limit("slow").run(() -> routes.get("/incidents/slow-service"))));
    }

    void crowdALimit(Scope scope) {
        Duration gap = HOLD.dividedBy(3);
        arrive(scope, length.dividedBy(gap), gap, request -> request.timeout(PATIENCE).run(_ -> useTheSlowLimit()));
    }

    /** It lasts for at least six seconds, because a gate that has only just come into use is given time. */
    void askFasterThanALimitServes(Scope scope, boolean shed) {
        arrive(scope, Math.max(600, length.toMillis() / 10), Duration.ofMillis(10), request -> request.run(_ -> {
            if (shed) {
                request.admit(request.name(), true);
            }
            useTheSlowLimit();
        }));
    }

    private void useTheSlowLimit() {
        runtime.limit("slow").run(() -> Tasks.sleep(HOLD));
    }

    private void arrive(Scope scope, long requests, Duration gap, Consumer<RootScope> handler) {
        Interval often = runtime.interval(gap);
        for (long sent = 0; sent < requests; sent++) {
            often.tick();
            scope.task("caller").spawn(() -> {
                try {
                    handler.accept(runtime.rootScope(RootScope.REQUEST, "impatient"));
                } catch (OverloadedException | DeadlineExceededException expected) {
                    // That is how the surplus ends.
                }
            });
        }
    }
}
