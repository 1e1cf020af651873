package dev.coppice.test;

import dev.coppice.internal.util.Log;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Supplies the runs of a {@link CancelEverywhere} test. JUnit asks for each only when the one before has ended. */
final class CancelEverywhereExtension implements TestTemplateInvocationContextProvider {

    /**
     * The configuration parameter that selects one point, by the number in its name. It is not under {@code coppice.},
     * where an application refuses to start with a system property that it does not know.
     */
    static final String POINT = "coppice-test.point";
    /** The number of the first point, which follows the two recordings. */
    private static final int FIRST = 3;

    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getTestMethod(), CancelEverywhere.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        CancelEverywhere settings =
                AnnotationSupport.findAnnotation(context.getTestMethod(), CancelEverywhere.class).orElseThrow();
        if (settings.maxPoints() < 1) {
            throw new ExtensionConfigurationException(
                    "maxPoints must be at least 1, not " + settings.maxPoints() + ".");
        }
        Fixtures fixtures = new Fixtures(context);
        RecordingInvocation first = new RecordingInvocation(fixtures, null);
        RecordingInvocation second = new RecordingInvocation(fixtures, first);
        return Stream.<Supplier<Stream<? extends TestTemplateInvocationContext>>>of(
                () -> Stream.of(first),
                () -> first.hasFailed() ? Stream.empty() : Stream.of(second),
                () -> first.hasFailed() || second.hasFailed() ? Stream.empty()
                        : points(context, settings, fixtures,
                                second.recording() != null ? second.recording() : first.recording()))
                .<TestTemplateInvocationContext>flatMap(Supplier::get).onClose(fixtures::close);
    }

    /** Without a recording, JUnit has been told to rerun only some points, as an IDE does. */
    private static Stream<PointInvocation> points(
            ExtensionContext context, CancelEverywhere settings, Fixtures fixtures, @Nullable Recording recorded) {
        RecordingFile file = new RecordingFile(context);
        Recording plan = recorded == null ? file.read() : file.write(recorded.sample(settings));
        if (plan.sampling() instanceof String how) {
            Log.info(context.getRequiredTestMethod().getName() + " is " + how + ".");
        }
        int last = FIRST + plan.points().size() - 1;
        return context.getConfigurationParameter(POINT).filter(text -> !text.isBlank())
                .map(text -> IntStream.of(numberOf(text, last)))
                .orElseGet(() -> IntStream.rangeClosed(FIRST, last))
                .mapToObj(number -> new PointInvocation(fixtures, plan, plan.points().get(number - FIRST), number));
    }

    private static int numberOf(String text, int last) {
        String digits = text.replaceAll("[\\s\\[\\]#]", "");
        if (digits.matches("\\d{1,9}") && Integer.parseInt(digits) >= FIRST && Integer.parseInt(digits) <= last) {
            return Integer.parseInt(digits);
        }
        throw new ExtensionConfigurationException(POINT + " is '" + Log.printable(text) + "', but this test's points "
                + "have the numbers " + FIRST + " to " + last + ".");
    }
}
