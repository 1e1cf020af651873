package dev.coppice.autoconfigure.web.filter;

import jakarta.servlet.ServletException;
import java.io.IOException;

/** One thing that the filter does around a dispatch. It calls {@link Dispatch#proceed}, or else answers the request. */
interface Step {
    void run(Dispatch dispatch) throws IOException, ServletException;
}
