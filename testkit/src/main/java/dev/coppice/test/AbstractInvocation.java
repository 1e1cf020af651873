package dev.coppice.test;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;

/** What JUnit sees of one run: a test of its own, which passes a {@link CancelRun} to its methods. */
abstract sealed class AbstractInvocation implements TestTemplateInvocationContext, ParameterResolver, AfterEachCallback
        permits RecordingInvocation, PointInvocation {

    private final Fixtures fixtures;
    private final @Nullable Cut cut;
    /** Dropped when it ends, since it refers to each of its tasks. */
    private volatile @Nullable Attempts attempts;

    AbstractInvocation(Fixtures fixtures, @Nullable Cut cut) {
        this.fixtures = fixtures;
        this.cut = cut;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
        return List.of(this);
    }

    @Override
    public final ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public final boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == CancelRun.class;
    }

    @Override
    public final Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return attempts(context);
    }

    final Attempts attempts(ExtensionContext context) {
        Attempts own = attempts;
        if (own == null) {
            own = new Attempts(() -> fixtures.runtimeOf(context), new WaitLog(fixtures.callSites(), cut));
            attempts = own;
        }
        return own;
    }

    @Override
    public final void afterEach(ExtensionContext context) {
        Attempts ended = attempts(context);
        attempts = null;
        ended.finish();
        judge(context, ended);
    }

    /** Throws if the run, which has ended, has failed in a way that has not been reported. */
    abstract void judge(ExtensionContext context, Attempts ended);
}
