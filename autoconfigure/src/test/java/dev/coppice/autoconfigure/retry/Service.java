package dev.coppice.autoconfigure.retry;

import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application whose handler runs what the test gives it. Its budgets and pauses go by a clock of the test's. */
@RestController
class Service {

    final AtomicLong nanos = new AtomicLong();
    volatile Callable<Object> handler;

    static App start(Class<?> beans, String... properties) {
        return App.start(List.of(App.WithoutDatabase.class, Service.class, Clients.class, beans),
                Stream.concat(Stream.of(properties), Stream.of("test.with=webclient")).toArray(String[]::new));
    }

    static HttpResponse<String> get(App app, Callable<Object> handler, String... headers) {
        app.bean(Service.class).handler = handler;
        return app.get("/run", headers);
    }

    /** A retry loop, as an application would write one. */
    static <T> T thrice(Callable<T> call) throws Exception {
        for (int attempt = 1; ; attempt++) {
            try {
                return call.call();
            } catch (IOException | RuntimeException failure) {
                if (attempt == 3) {
                    throw failure;
                }
            }
        }
    }

    @Bean
    @Primary
    Downstreams downstreams(SheddingSwitch shedding, Propagation propagation) {
        return new Downstreams(shedding, propagation, nanos::get);
    }

    /** Reactor Netty would wait two seconds at each shutdown. */
    @Bean
    static ReactorResourceFactory reactorResourceFactory() {
        ReactorResourceFactory resources = new ReactorResourceFactory();
        resources.setUseGlobalResources(false); // Those outlive one application.
        resources.setShutdownQuietPeriod(Duration.ZERO);
        return resources;
    }

    @RequestMapping({"/run", "/checkout"})
    Object run() throws Exception {
        return handler.call();
    }
}
