package dev.coppice.autoconfigure.retry;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.snapshot.Finding;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A host that fails its calls is a finding with every client, and with the default settings. */
class FailingHostTest {

    private static App app;

    @BeforeAll
    static void start() {
        app = Service.start(Object.class, "coppice.diagnostics.finding-window=1h");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static List<String> failedCalls(App service, String route) {
        return service.bean(TaskRuntime.class).snapshot().profiles().stream().filter(each -> each.name().equals(route))
                .flatMap(each -> each.total().failedCalls().stream())
                .map(calls -> calls.host() + " " + calls.roots() + " " + calls.lastFailure()).toList();
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void onlyFailuresOfTheHostAreCounted(String client) throws IOException {
        try (Peer peer = new Peer()) {
            for (int status : List.of(200, 404, Peer.BROKEN, 500, 503)) {
                peer.answer(status);
                catchThrowable(() -> app.bean(TaskRuntime.class).rootScope("request", client)
                        .run(_ -> app.bean(Clients.class).call(client, peer.url(), status == 500 ? "order" : null)));
            }

            assertThat(failedCalls(app, client)).containsExactly(peer.host() + " 3 503");
        }
    }

    /** With shedding, most of these calls are refused here and never sent. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFindingNamesTheRouteAndTheHost(boolean shedding) throws IOException {
        try (Peer peer = new Peer(); App service = Service.start(Object.class,
                "coppice.diagnostics.finding-window=1h", "coppice.web.shedding.enabled=" + shedding)) {
            peer.answer(503, "Retry-After", "1");
            for (int request = 0; request < 100; request++) {
                Service.get(service, () -> service.bean(Clients.class).call("RestClient on jdk", peer.url(), null));
            }

            eventually(() -> failedCalls(service, "GET /run").equals(List.of(peer.host() + " 100 503")));
            Finding finding = service.finding(Finding.Type.FAILING_DEPENDENCY);
            assertThat(finding.subject()).isEqualTo(peer.host());
            assertThat(finding.evidence()).contains("100 of the last 100 runs of GET /run", "was 503");
        }
    }
}
