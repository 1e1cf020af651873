package dev.coppice.autoconfigure.fleet;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import java.util.stream.Stream;

/** Replicas in this JVM, with a limit named stock and a total of 30. */
final class Apps {

    private Apps() {}

    static App start(int redisPort, String... properties) {
        return start(NoBeans.class, Stream.concat(Stream.of("spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redisPort), Stream.of(properties)));
    }

    static App start(Class<?> beans, Stream<String> properties) {
        return App.start(beans, Stream.concat(Stream.of("test.with=data.redis", "spring.application.name=shop",
                "spring.data.redis.repositories.enabled=false", "coppice.limits.stock.fleet-permits=30"), properties)
                .toArray(String[]::new));
    }

    static Limit stock(App app) {
        return app.bean(TaskRuntime.class).limit("stock");
    }

    static class NoBeans {}
}
