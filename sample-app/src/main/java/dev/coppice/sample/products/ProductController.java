package dev.coppice.sample.products;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.HttpClientErrorException;

/** Builds a product's page from three services, and signs it. */
@RestController
class ProductController {
    private static final Duration RELATED_TIMEOUT = Duration.ofMillis(250);

    private final TaskRuntime runtime;
    private final Catalog catalog;
    private final Hsm hsm;
    private final Duration deadline;

    ProductController(TaskRuntime runtime, Catalog catalog, Hsm hsm, @Value("${sample.deadline}") Duration deadline) {
        this.runtime = runtime;
        this.catalog = catalog;
        this.hsm = hsm;
        this.deadline = deadline;
    }

    @GetMapping("/products/{id}")
    Product product(@PathVariable long id) {
        return runtime.scope("product-page", deadline, scope -> {
            // The scarce permit comes first, so that a refused request costs the other services nothing.
            Offer offer = runtime.limit("stock").call(() -> offer(id));
            Task<String> signature = scope.spawnBlocking("sign", () -> hsm.sign(offer.toString()));
            Task<List<Long>> related =
                    scope.task("related").timeout(RELATED_TIMEOUT).optional().spawn(() -> catalog.related(id));
            return new Product(id, offer.price(), offer.stock(), related.joinOr(List.of()), signature.join());
        });
    }

    private Offer offer(long id) {
        return runtime.scope("offer", scope -> {
            Task<Long> price = scope.spawn("price", () -> catalog.price(id));
            Task<Long> stock = scope.spawn("stock", () -> catalog.stock(id));
            return new Offer(id, price.join(), stock.join());
        });
    }

    /** A task's unchecked exception leaves its scope as itself, so ordinary handlers match it. */
    @ExceptionHandler(HttpClientErrorException.NotFound.class)
    ProblemDetail notFound() {
        return ProblemDetail.forStatusAndDetail(HttpStatus.NOT_FOUND, "There is no such product.");
    }

    @ExceptionHandler(CallNotPermittedException.class)
    ProblemDetail breakerIsOpen() {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "The stock service is failing.");
    }

    record Offer(long id, long price, long stock) {}

    record Product(long id, long price, long stock, List<Long> related, String signature) {}
}
