/** What a runtime says about itself. Figures are read without locks, so they may be from slightly different moments. */
@NullMarked
package dev.coppice.snapshot;

import org.jspecify.annotations.NullMarked;
