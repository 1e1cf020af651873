package dev.coppice.test;

import dev.coppice.TaskRuntime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/** Reads a Spring test's context. It needs spring-test. */
final class SpringContexts {

    private SpringContexts() {}

    static Optional<TaskRuntime> runtimeOf(ExtensionContext test) {
        boolean hasContext = Stream.concat(test.getEnclosingTestClasses().stream(), test.getTestClass().stream())
                .flatMap(type -> AnnotationSupport.findRepeatableAnnotations(type, ExtendWith.class).stream())
                .anyMatch(extensions -> List.of(extensions.value()).contains(SpringExtension.class));
        return !hasContext ? Optional.empty() : Optional.ofNullable(
                SpringExtension.getApplicationContext(test).getBeanProvider(TaskRuntime.class).getIfUnique());
    }
}
