/* Makes WebGPU return the same shader module or pipeline for the same request, so that a test can
 * create hundreds of renderers quickly. The program must be linked with --wrap for the three
 * functions in pipeline_memo.c. */
#ifndef TESTS_PIPELINE_MEMO_H
#define TESTS_PIPELINE_MEMO_H

/* Between these calls, all requests must be for one device. */
void begin_pipeline_memo(void);
void end_pipeline_memo(void);

#endif
