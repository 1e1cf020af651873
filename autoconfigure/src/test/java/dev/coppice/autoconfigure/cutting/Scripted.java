package dev.coppice.autoconfigure.cutting;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.test.ManualClock;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * An application whose one handler runs what the test gives it. Its clock is the test's, so a deadline falls exactly
 * where the test says, and no pause of the JVM passes for an effect.
 */
@RestController
class Scripted {

    static final Duration DEADLINE = Duration.ofSeconds(5);

    volatile Callable<Object> handler;

    @Bean
    static ManualClock clock() {
        return new ManualClock();
    }

    @Bean
    static TaskRuntime runtime(ManualClock clock) {
        return clock.build(((EngineBuilder) TaskRuntime.builder()).addLimit("host", 1, null, null, true)
                .limit("strict", 1, 10, Duration.ofSeconds(1)).grace(Duration.ofSeconds(20)));
    }

    /** Reactor Netty would wait two seconds at each shutdown. */
    @Bean
    static BeanPostProcessor quickShutdown() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof ReactorResourceFactory resources) {
                    resources.setShutdownQuietPeriod(Duration.ZERO);
                }
                return bean;
            }
        };
    }

    @RequestMapping({"/run", "/safe/run"})
    Object run() throws Exception {
        return handler.call();
    }

    static App start(List<Class<?>> beans, boolean virtual, String... properties) {
        return App.start(Stream.concat(beans.stream(), Stream.of(Scripted.class)).toList(),
                Stream.concat(Stream.of(properties), Stream.of("coppice.web.request-timeout=5s",
                        "spring.threads.virtual.enabled=" + virtual)).toArray(String[]::new));
    }

    static CompletableFuture<HttpResponse<String>> send(App app, String method, Callable<Object> handler) {
        return send(app, method, "/run", handler);
    }

    static CompletableFuture<HttpResponse<String>> send(App app, String method, String path, Callable<Object> handler) {
        app.bean(Scripted.class).handler = handler;
        return app.client().sendAsync(HttpRequest.newBuilder(app.uri(path))
                .method(method, HttpRequest.BodyPublishers.noBody()).build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Moves time on until {@code condition} holds, for work that has no one moment at which it comes to rest. */
    static void passTimeUntil(App app, Callable<Boolean> condition) {
        Support.eventually(() -> {
            app.bean(ManualClock.class).advance(Duration.ofMillis(100));
            return condition.call();
        });
    }

    /** Waits for a request of that route to have ended, and returns the figures of those that have. */
    static RootProfile.Figures profile(App app, String route) {
        Callable<Optional<RootProfile.Figures>> find = () -> app.bean(TaskRuntime.class).snapshot().profiles().stream()
                .filter(profile -> profile.kind().equals(RootScope.REQUEST) && profile.name().equals(route))
                .map(RootProfile::total).filter(figures -> figures.ended() > 0).findFirst();
        List<RootProfile.Figures> found = new ArrayList<>();
        Support.eventually(() -> find.call().map(found::add).isPresent());
        return found.getFirst();
    }

    /** Lets the deadline pass, once the request has come to rest. */
    static void passTheDeadline(App app) {
        app.bean(ManualClock.class).advance(DEADLINE);
    }
}
