package dev.coppice.autoconfigure.web.filter;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Recognises Actuator's requests, which must be answered under overload and until the very end of a shutdown. */
final class ActuatorPaths {

    private final Supplier<List<String>> roots;

    /** The endpoints are looked up at the first request, because filters are made before most beans. */
    ActuatorPaths(ApplicationContext context) {
        boolean present = ClassUtils.isPresent(
                "org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints", context.getClassLoader());
        roots = present ? SingletonSupplier.of(() -> Lookup.roots(context)) : List::of;
    }

    boolean contains(String path) {
        for (String root : roots.get()) {
            if (path.startsWith(root) && (path.length() == root.length() || path.charAt(root.length()) == '/')) {
                return true;
            }
        }
        return false;
    }

    private static final class Lookup {

        static List<String> roots(ApplicationContext context) {
            Environment environment = context.getEnvironment();
            Stream<String> endpoints = context.getBeanProvider(PathMappedEndpoints.class).stream()
                    .filter(_ -> ManagementPortType.get(environment) == ManagementPortType.SAME)
                    .flatMap(all -> StringUtils.hasLength(all.getBasePath())
                            ? Stream.of(all.getBasePath()) : all.getAllPaths().stream());
            String servlet = StringUtils.trimTrailingCharacter(
                    environment.getProperty("spring.mvc.servlet.path", "").strip(), '/');
            Stream<String> probes = context.getBeanProvider(PathMappedEndpoints.class).stream().flatMap(all ->
                    all.getAdditionalPaths(WebServerNamespace.SERVER, EndpointId.of("health")).stream());
            return Stream.of(endpoints, probes, Stream.of("/livez", "/readyz")).flatMap(paths -> paths)
                    .map(servlet::concat).toList();
        }
    }
}
