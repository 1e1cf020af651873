package dev.coppice.autoconfigure.mongo;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/** What a native image must know of MongoDB's driver. */
final class MongoHints extends LibraryHints {

    MongoHints() {
        super(List.of(), List.of(
                "com.mongodb.client.internal.MongoClientImpl", "com.mongodb.client.internal.MongoClusterImpl"));
    }

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        super.registerHints(hints, loader);
        Stream.of("com.mongodb.client.internal.OperationExecutor", "com.mongodb.internal.operation.BatchCursor",
                        "com.mongodb.internal.operation.AggregateResponseBatchCursor")
                .filter(name -> ClassUtils.isPresent(name, loader)).map(TypeReference::of).forEach(type -> {
                    hints.proxies().registerJdkProxy(type);
                    hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
                });
    }
}
