// The records of segmentation, shared by host and device.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

enum { colour_bins = 4096 };

/// The colours of the object and of the background, in this order.
typedef struct {
  float counts[2][colour_bins];  ///< Of samples, with those of earlier frames faded.
  float log_odds[colour_bins];   ///< That a pixel of this colour is the object's.
  float means[2][3];             ///< Of this frame alone.
} ColourModel;

typedef struct {
  int side;        ///< The image is sampled at this many points a side; at most 128.
  float memory;    ///< The share of the earlier counts that is kept.
  float max_odds;  ///< The limit of `log_odds`, both ways.
} ColourLearning;

/// The energy of a segmentation: what each pixel gains by being the object's, less the length of the outline.
typedef struct {
  float by_odds;    ///< The weight of the colour model's log odds.
  float by_means;   ///< The weight of Chan and Vese's term: 1 at the object's mean colour, -1 at the
                    ///< background's.
  float length;     ///< The cost of a pixel's side where the image is plain.
  float at_edges;   ///< The share of that which even the strongest edge costs.
  float edge_grey;  ///< The step in grey levels that takes off three quarters of the rest.
} CutEnergy;

typedef struct {
  float step;     ///< The primal one. The dual one is an eighth of its inverse.
  int isotropic;  ///< Lengths are Euclidean. Otherwise they are those of a graph of four neighbours.
} CutSolving;

/// What a user says of a pixel.
enum { hint_background = 0, hint_unknown = 128, hint_object = 255 };

typedef struct {
  float x, y;                   ///< The centre of the box that the object fills.
  float per_width, per_height;  ///< The inverses of half its sides; 0 if there is no box.
  float everywhere;             ///< Added to every pixel's prior.
  float by_centre, by_barrier;  ///< The weights of nearness to the centre, and of `BarrierDistance`.
} PriorRules;

RECORDS_END
