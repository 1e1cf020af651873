package dev.coppice.autoconfigure.web.filter;

import dev.coppice.autoconfigure.web.rules.Tenants;
import dev.coppice.spring.RequestClassifier;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a request's tree its tenant, and lets the application's classifiers set that and its priority. */
record ClassifyStep(@Nullable String tenantHeader, List<RequestClassifier> classifiers) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        if (tenantHeader != null) {
            Tenants.apply(dispatch.request.getHeader(tenantHeader), dispatch.root);
        }
        if (dispatch.request.getDispatcherType() != DispatcherType.ERROR) { // The error may be a classifier's own.
            for (RequestClassifier classifier : classifiers) {
                classifier.classify(dispatch.request, dispatch.root);
            }
        }
        dispatch.proceed();
    }
}
