package dev.coppice.autoconfigure.support;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeHint;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/**
 * What a native image must know of the types of a library that an integration wraps or looks into. Each subclass is
 * listed in {@code aot.factories}.
 */
public abstract class LibraryHints implements RuntimeHintsRegistrar {
    private final List<String> proxied;
    private final List<String> lookedInto;

    /** Each of {@code proxied} has the interfaces of one proxy, with commas between them. */
    protected LibraryHints(List<String> proxied, List<String> lookedInto) {
        this.proxied = proxied;
        this.lookedInto = lookedInto;
    }

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        for (String proxy : proxied) {
            List<String> names = List.of(proxy.split(",", -1));
            if (ClassUtils.isPresent(names.getFirst(), loader)) {
                Class<?>[] types =
                        names.stream().map(name -> ClassUtils.resolveClassName(name, loader)).toArray(Class<?>[]::new);
                hints.proxies().registerJdkProxy(AopProxyUtils.completeJdkProxyInterfaces(types));
                hints.reflection().registerTypes(
                        TypeReference.listOf(types), TypeHint.builtWith(MemberCategory.INVOKE_PUBLIC_METHODS));
            }
        }
        lookedInto.forEach(name ->
                hints.reflection().registerTypeIfPresent(loader, name, MemberCategory.ACCESS_DECLARED_FIELDS));
    }
}
