package dev.coppice.autoconfigure.web;

import dev.coppice.RootScope;
import dev.coppice.spring.RequestClassifier;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;

/** Gives a request's tree its priority and its tenant. */
final class Classification {

    private final @Nullable String tenantHeader;
    private final Supplier<List<RequestClassifier>> classifiers;

    /** The beans are looked up at the first request, because filters are made before most of them. */
    Classification(@Nullable String tenantHeader, ObjectProvider<RequestClassifier> beans) {
        this.tenantHeader = tenantHeader;
        this.classifiers = SingletonSupplier.of(() -> beans.orderedStream().toList());
    }

    void apply(HttpServletRequest request, RequestRules.Rule rule, RootScope root) {
        if (rule.priority() != null) {
            root.priority(rule.priority());
        }
        if (tenantHeader != null) {
            Tenants.apply(request.getHeader(tenantHeader), root);
        }
        if (request.getDispatcherType() != DispatcherType.ERROR) { // The error may be a classifier's own.
            for (RequestClassifier classifier : classifiers.get()) {
                classifier.classify(request, root);
            }
        }
    }
}
