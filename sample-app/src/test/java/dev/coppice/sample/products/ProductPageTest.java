package dev.coppice.sample.products;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.test.CancelEverywhere;
import dev.coppice.test.CancelRun;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.RestClient;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"sample.incidents=false", "sample.deadline=1m", "coppice.web.request-timeout=1m"})
@DirtiesContext
class ProductPageTest {

    private final RestClient client = RestClient.create();

    @LocalServerPort
    private int port;

    private int statusOfThePage() {
        return client.get().uri("http://127.0.0.1:{port}/products/7", port)
                .exchange((_, response) -> response.getStatusCode().value());
    }

    /** So no cancellation keeps a permit, or counts against the circuit breaker. */
    @CancelEverywhere
    void pageTimesOutCleanlyAndTheNextIsServed(CancelRun run) {
        run.attempt(() -> assertThat(statusOfThePage()).isIn(200, 504));

        assertThat(statusOfThePage()).isEqualTo(200);
    }
}
