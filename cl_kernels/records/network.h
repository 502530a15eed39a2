// A convolutional network as a list of steps, each of which fuses several layers.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

/// Floats, row by row, with each pixel's channels together.
typedef struct {
  int offset;  ///< In floats, from the start of one image's input, working memory or output.
  int width, height, channels;
} FeatureMap;

/// How a step reads the values of one output pixel from its input.
enum Gather {
  gather_same,
  gather_window,     ///< All channels of all pixels under a window, for a full convolution.
  gather_depthwise,  ///< Each channel filtered on its own.
  gather_maximum,    ///< Of 2x2 pixels.
  gather_enlarged,   ///< Bilinear, to twice the size.
  gather_unfolded,   ///< Depth to space: a pixel's channels become 2x2 pixels.
};

/// Bits: after which of its stages a step applies ReLU6, or at the end the logistic function.
enum { relu_after_gather = 1, relu_after_product = 2, relu_after_residual = 4, logistic_at_end = 8 };

/// Rows of weights are padded with zeros to a multiple of this, the widest vector of a host body.
enum { weight_row_unit = 16 };

/// The most values that a step with a matrix may gather for a pixel. Four such pixels fit in local memory.
enum { max_gathered = 1152 };

/// A step gathers `depth` values for each pixel, multiplies them by a matrix, and adds a residual. Weights
/// are half floats: a row of biases, then a row for each tap of the filter or each gathered value.
typedef struct {
  FeatureMap in, out;
  int gather;
  int window, stride;
  int padding;  ///< Zeros to the left of the input and above it.
  int depth;
  int filter;    ///< Where the depthwise weights start.
  int matrix;    ///< Where the matrix starts, or -1 for none.
  int residual;  ///< The offset in the working memory of a map of the output's shape, or -1 for none.
  int activations;
} NetworkStep;

/// A step, and where its maps lie if not in the working memory.
typedef struct {
  NetworkStep step;
  int reads_input, writes_output;
  int feeds_next;  ///< Only the next step reads its result, so a host body need keep only a few rows of it.
} FusedStep;

RECORDS_END
