//! Walking a MagicaVoxel scene graph, without recursion, to find where each model stands and
//! which cell each name marks.

use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use dot_vox::{Dict, DotVoxData, SceneNode};

use super::check::{Checked, Model};
use crate::art::error::Error;
use crate::art::placement::Point;
use crate::art::settings::Settings;

/// A graph may use a node many times, so a small file can describe an endless walk.
const MAX_VISITS: usize = 1_000_000;

/// A turn or mirroring, and then a move.
#[derive(Clone, Copy)]
struct Placement {
    /// For each axis, the one that it takes its coordinate from and the sign.
    rows: [(u8, i8); 3],
    translation: Point,
}

impl Placement {
    const NONE: Self = Self { rows: [(0, 1), (1, 1), (2, 1)], translation: [0; 3] };

    fn of(frame: &Dict) -> Result<Self, String> {
        let mut placement = Self::NONE;
        if let Some(text) = frame.get("_r") {
            let byte =
                text.trim().parse::<u8>().ok().filter(|byte| {
                    byte & 3 != 3 && byte >> 2 & 3 != 3 && byte & 3 != byte >> 2 & 3
                });
            let byte = byte.ok_or_else(|| format!("{text:?} is no rotation"))?;
            let columns = [byte & 3, byte >> 2 & 3, 3 - (byte & 3) - (byte >> 2 & 3)];
            placement.rows = [0, 1, 2]
                .map(|row| (columns[row], if byte >> (4 + row) & 1 == 1 { -1 } else { 1 }));
        }
        if let Some(text) = frame.get("_t") {
            let numbers: Option<Vec<i32>> =
                text.split_whitespace().map(|number| number.parse().ok()).collect();
            let numbers: [i32; 3] = numbers
                .and_then(|list| list.try_into().ok())
                .ok_or_else(|| format!("{text:?} is no translation"))?;
            placement.translation = numbers.map(i64::from);
        }
        Ok(placement)
    }

    fn turn(&self, point: Point) -> Point {
        self.rows.map(|(column, sign)| point[usize::from(column)] * i64::from(sign))
    }

    /// Where a voxel lands that lies this far from its model's pivot, with Y up.
    fn place(&self, from_pivot: Point) -> Point {
        // Doubled, so that the middle of a voxel is a whole number.
        let turned = self.turn(from_pivot.map(|n| 2 * n + 1));
        y_up([0, 1, 2].map(|a| (turned[a] >> 1) + self.translation[a]))
    }

    fn after(&self, inner: &Self) -> Self {
        let rows = self.rows.map(|(column, sign)| {
            (inner.rows[usize::from(column)].0, inner.rows[usize::from(column)].1 * sign)
        });
        let moved = self.turn(inner.translation);
        Self { rows, translation: [0, 1, 2].map(|a| moved[a] + self.translation[a]) }
    }
}

const fn y_up([x, y, z]: Point) -> Point {
    [x, z, -y]
}

pub(super) struct Instance<'a> {
    pub(super) model: &'a Model<'a>,
    /// `None` in a file with no scene graph, whose coordinates are kept.
    placement: Option<Placement>,
}

impl Instance<'_> {
    /// Where a voxel of the model lands, with Y up.
    pub(super) fn place(&self, voxel: [u8; 3]) -> Point {
        let size = self.model.size;
        self.placement.map_or(y_up(voxel.map(i64::from)), |placement| {
            placement.place([0, 1, 2].map(|a| i64::from(voxel[a]) - i64::from(size[a] / 2)))
        })
    }
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub(super) instances: Vec<Instance<'a>>,
    /// Each named object, with the cell that the voxel at its pivot lands on.
    pub(super) markers: Vec<(&'a str, Point)>,
    pub(super) hidden_nodes: usize,
    pub(super) is_animated: bool,
}

/// One node, with its attributes and keyframes read once however often it is visited.
enum Node<'a> {
    Hidden,
    Transform { own: Placement, child: u32, name: Option<&'a str>, only_marks: bool },
    Group(&'a [u32]),
    Shape(Option<&'a Model<'a>>),
}

/// One use of a node.
#[derive(Clone, Copy)]
struct Visit {
    id: u32,
    placement: Placement,
    depth: usize,
    /// False under an object that only marks a place.
    is_drawn: bool,
}

fn is_hidden(attributes: &Dict) -> bool {
    attributes.get("_hidden").is_some_and(|flag| flag == "1")
}

fn keyframe(attributes: &Dict) -> i64 {
    attributes.get("_f").and_then(|number| number.trim().parse().ok()).unwrap_or(0)
}

impl<'a> Layout<'a> {
    pub(super) fn of(
        data: &'a DotVoxData,
        checked: &'a Checked<'a>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let mut layout = Self::default();
        if data.scenes.is_empty() {
            layout
                .instances
                .extend(checked.models.first().map(|model| Instance { model, placement: None }));
            layout.is_animated = checked.models.len() > 1;
            return Ok(layout);
        }
        let nodes = data.scenes.iter().map(|node| layout.read_node(node, data, checked, settings));
        let nodes = nodes
            .collect::<Result<Vec<_>, _>>()
            .map_err(|cause| Error::malformed(format_args!("in the scene graph, {cause}")))?;
        layout.walk(&nodes, checked)?;
        Ok(layout)
    }

    fn walk(&mut self, nodes: &[Node<'a>], checked: &'a Checked<'a>) -> Result<(), Error> {
        let root = Visit { id: 0, placement: Placement::NONE, depth: 0, is_drawn: true };
        let (mut pending, mut visits) = (vec![root], 0);
        while let Some(visit @ Visit { id, placement, .. }) = pending.pop() {
            let Some(node) = checked.nodes.get(&id).and_then(|&place| nodes.get(place)) else {
                return Err(Error::malformed(format_args!("the scene graph has no node {id}")));
            };
            if visit.depth > nodes.len() {
                return Err(Error::malformed(format_args!(
                    "the scene graph loops through node {id}"
                )));
            }
            let (before, below) = (pending.len(), Visit { depth: visit.depth + 1, ..visit });
            match *node {
                Node::Hidden => self.hidden_nodes += 1,
                Node::Transform { own, child, name, only_marks } => {
                    let (placement, is_drawn) =
                        (placement.after(&own), visit.is_drawn && !only_marks);
                    self.markers.extend(name.map(|name| (name, placement.place([0; 3]))));
                    pending.push(Visit { id: child, placement, is_drawn, ..below });
                }
                Node::Group(children) => {
                    pending.extend(children.iter().rev().map(|&id| Visit { id, ..below }));
                }
                Node::Shape(Some(model)) if visit.is_drawn => {
                    self.instances.push(Instance { model, placement: Some(placement) });
                }
                Node::Shape(_) => {}
            }
            visits += pending.len() - before;
            if visits > MAX_VISITS {
                return Err(Error::limit(format_args!(
                    "the scene graph loops or multiplies past the limit of {MAX_VISITS} nodes"
                )));
            }
        }
        Ok(())
    }

    fn read_node(
        &mut self,
        node: &'a SceneNode,
        data: &'a DotVoxData,
        checked: &'a Checked<'a>,
        settings: &Settings,
    ) -> Result<Node<'a>, String> {
        let (SceneNode::Transform { attributes, .. }
        | SceneNode::Group { attributes, .. }
        | SceneNode::Shape { attributes, .. }) = node;
        let layer = |id: &u32| data.layers.get(*checked.layers.get(id)?);
        Ok(match node {
            _ if is_hidden(attributes) => Node::Hidden,
            SceneNode::Transform { layer_id, .. }
                if layer(layer_id).is_some_and(|layer| is_hidden(&layer.attributes)) =>
            {
                Node::Hidden
            }
            SceneNode::Transform { frames, child, .. } => {
                self.is_animated |= frames.len() > 1;
                let first = frames
                    .iter()
                    .map(|frame| &frame.attributes)
                    .min_by_key(|frame| keyframe(frame));
                let name =
                    attributes.get("_name").map(String::as_str).filter(|name| !name.is_empty());
                Node::Transform {
                    own: first.map_or(Ok(Placement::NONE), Placement::of)?,
                    child: *child,
                    name,
                    only_marks: name.is_some_and(|name| settings.only_marks(name)),
                }
            }
            SceneNode::Group { children, .. } => Node::Group(children),
            SceneNode::Shape { models, .. } => {
                self.is_animated |= models.len() > 1;
                let model = |id: u32| {
                    checked
                        .models
                        .get(id as usize)
                        .ok_or_else(|| format!("a shape names model {id}, which is missing"))
                };
                Node::Shape(
                    models
                        .iter()
                        .min_by_key(|frame| keyframe(&frame.attributes))
                        .map(|frame| model(frame.model_id))
                        .transpose()?,
                )
            }
        })
    }
}
