package example.overload;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.http.HttpMethod;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** One service of a chain. It makes up to three attempts at the {@code next} one, or else a query. */
@RestController
class Chain {
    static final Duration BACK_OFF = Duration.ofMillis(100);

    private final RestClient client;
    private final String next;
    private final Service service;
    private final Hop hop;
    private final AtomicLong arrivals = new AtomicLong();
    private volatile double failing;
    private volatile int failure;

    Chain(RestClient.Builder client, @Value("${next:}") String next, Service service, ObjectProvider<Hop> hops) {
        RetryTemplate retries = new RetryTemplate(RetryPolicy.builder().maxRetries(2).delay(BACK_OFF).build());
        this.client = client.build();
        this.next = next;
        this.service = service;
        this.hop = hops.getIfAvailable(() -> call -> next.isEmpty() ? call.get() : retries.invoke(call));
    }

    @RequestMapping({"/chain/{millis}", "/chain/checkout/{millis}"})
    String serve(@PathVariable("millis") int millis, HttpMethod method) {
        return hop.call(() -> next.isEmpty() ? service.query(millis)
                : client.method(method).uri(next + "/chain/" + millis).retrieve().body(String.class));
    }

    /** Has that part of the requests fail from now on, and answers how many have arrived since it was last asked. */
    @GetMapping("/fail/{part}/{status}")
    long fail(@PathVariable("part") double part, @PathVariable("status") int status) {
        failing = part;
        failure = status;
        return arrivals.getAndSet(0);
    }

    @Bean
    FilterRegistrationBean<Filter> faults() {
        FilterRegistrationBean<Filter> faults = new FilterRegistrationBean<>((request, response, rest) -> {
            arrivals.incrementAndGet();
            if (ThreadLocalRandom.current().nextDouble() < failing) {
                ((HttpServletResponse) response).setStatus(failure);
            } else {
                rest.doFilter(request, response);
            }
        });
        faults.addUrlPatterns("/chain/*");
        faults.setOrder(Ordered.HIGHEST_PRECEDENCE);
        return faults;
    }

    /** What a service puts around its call, or its query. */
    interface Hop {

        String call(Supplier<String> work);
    }
}
