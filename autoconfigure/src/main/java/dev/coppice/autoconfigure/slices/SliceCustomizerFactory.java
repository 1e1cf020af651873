package dev.coppice.autoconfigure.slices;

import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.context.CoppiceContextAutoConfiguration;
import dev.coppice.autoconfigure.jdbc.CoppiceJdbcAutoConfiguration;
import dev.coppice.autoconfigure.limited.CoppiceLimitedAutoConfiguration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Imports the runtime into any test that turns auto-configuration off, as each slice does, Boot's own or not. */
final class SliceCustomizerFactory implements ContextCustomizerFactory {

    private static final String SLICE = "org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration";

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> test, List<ContextConfigurationAttributes> attributes) {
        MergedAnnotation<?> slice = MergedAnnotations.search(MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .withEnclosingClasses(TestContextAnnotationUtils::searchEnclosingClass).from(test).get(SLICE);
        return slice.isPresent() && !slice.getBoolean("enabled") ? Customizer.INSTANCE : null;
    }

    private enum Customizer implements ContextCustomizer {
        INSTANCE;

        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            if (!AotDetector.useGeneratedArtifacts() && context instanceof BeanDefinitionRegistry registry) {
                new AnnotatedBeanDefinitionReader(registry).registerBean(Imports.class, Imports.class.getName());
            }
        }
    }

    @ImportAutoConfiguration({
        CoppiceAutoConfiguration.class, CoppiceContextAutoConfiguration.class, CoppiceJdbcAutoConfiguration.class,
        CoppiceLimitedAutoConfiguration.class})
    static final class Imports {}
}
