! Describes Fortran's arrays to the library, in place, and checks their shapes.
!
! An INTENT(IN) pointer argument accepts any array that is a TARGET or a POINTER. It makes the
! compiler refuse the others, and never pass a temporary copy, whose address would go stale.
module normalis_arrays
  use, intrinsic :: iso_c_binding
  use normalis_c
  implicit none
  private
  public :: nrm_array, nrm_view, nrm_faces, nrm_polygons, as_output, as_sums, check_view

  type :: nrm_array
    type(nrm_input) :: c
    integer :: rows = 0 ! 0 if the library cannot step through the array
    integer(c_size_t) :: count = 0
    logical :: dense = .false.
  end type

  interface nrm_view
    module procedure scalars_32, separate_32, columns_32, scalars_64, separate_64, columns_64
  end interface

  interface nrm_faces
    module procedure faces_32, faces_64
  end interface

  interface nrm_polygons
    module procedure polygons_32, polygons_64
  end interface

  ! Causes 1, 3 and 4 are those of an array that lacks that many rows.
  character(80), target :: causes(6) = [character(80) :: &
    "an array of areas must have one dimension" // c_null_char, &
    "an array runs backwards, or x, y and z differ in size or in stride" // c_null_char, &
    "an array of vectors must have the shape (3, n)" // c_null_char, &
    "an array of sums must have the shape (4, n)" // c_null_char, &
    "an array has fewer elements than the mesh needs" // c_null_char, &
    "an array of sums or areas must be contiguous" // c_null_char]

contains

  ! Fortran has no templates, so each kind of integer and of real has its own functions.
  ! C_LOC may not be given an empty array.
  type(nrm_mesh) function faces_32(faces, vertex_count) result(mesh)
    integer(c_int32_t), pointer, contiguous, intent(in) :: faces(:, :)
    integer, intent(in) :: vertex_count
    mesh = nrm_mesh(face_count=size(faces, 2, c_size_t), vertex_count=vertex_count, &
                    face_size=size(faces, 1), index_type=NRM_INDEX_U32)
    if (size(faces, kind=c_size_t) > 0) mesh%indices = c_loc(faces)
  end function

  type(nrm_mesh) function polygons_32(indices, offsets, vertex_count) result(mesh)
    integer(c_int32_t), pointer, contiguous, intent(in) :: indices(:), offsets(:)
    integer, intent(in) :: vertex_count
    mesh = nrm_mesh(vertex_count=vertex_count, index_type=NRM_INDEX_U32, offset_type=NRM_INDEX_U32)
    if (size(offsets, kind=c_size_t) < 2) return
    mesh%face_count = size(offsets, kind=c_size_t) - 1
    mesh%face_offsets = c_loc(offsets)
    associate (last => offsets(ubound(offsets, 1, c_size_t)) - 1)
      if (last > 0 .and. last <= size(indices, kind=c_size_t)) mesh%indices = c_loc(indices)
    end associate
  end function

  type(nrm_mesh) function faces_64(faces, vertex_count) result(mesh)
    integer(c_int64_t), pointer, contiguous, intent(in) :: faces(:, :)
    integer, intent(in) :: vertex_count
    mesh = nrm_mesh(face_count=size(faces, 2, c_size_t), vertex_count=vertex_count, &
                    face_size=size(faces, 1), index_type=NRM_INDEX_U64)
    if (size(faces, kind=c_size_t) > 0) mesh%indices = c_loc(faces)
  end function

  type(nrm_mesh) function polygons_64(indices, offsets, vertex_count) result(mesh)
    integer(c_int64_t), pointer, contiguous, intent(in) :: indices(:), offsets(:)
    integer, intent(in) :: vertex_count
    mesh = nrm_mesh(vertex_count=vertex_count, index_type=NRM_INDEX_U64, offset_type=NRM_INDEX_U64)
    if (size(offsets, kind=c_size_t) < 2) return
    mesh%face_count = size(offsets, kind=c_size_t) - 1
    mesh%face_offsets = c_loc(offsets)
    associate (last => offsets(ubound(offsets, 1, c_size_t)) - 1)
      if (last > 0 .and. last <= size(indices, kind=c_size_t)) mesh%indices = c_loc(indices)
    end associate
  end function

  integer(c_intptr_t) function distance(from, to)
    type(c_ptr), intent(in) :: from, to
    distance = transfer(to, distance) - transfer(from, distance)
  end function

  type(nrm_array) function joined(x, y, z) result(view)
    type(nrm_array), intent(in) :: x, y, z
    view = nrm_array(nrm_input(x%c%x, y%c%x, z%c%x, x%c%stride, x%c%format), 3, x%count)
    if (any([y%count, z%count] /= x%count)) view%rows = 0
    if (any([y%c%stride, z%c%stride] /= x%c%stride) .or. x%c%stride < 0) view%rows = 0
  end function

  logical function is_dense(view, bytes)
    type(nrm_array), intent(in) :: view
    integer, intent(in) :: bytes
    is_dense = view%count == 0
    if (distance(view%c%x, view%c%y) /= bytes) return
    is_dense = view%count == 1 .or. view%c%stride == view%rows * bytes
  end function

  type(nrm_array) function scalars_32(x) result(view)
    real(c_float), pointer, intent(in) :: x(:)
    view = nrm_array(nrm_input(stride=4, format=NRM_FORMAT_F32), 1, size(x, kind=c_size_t))
    if (view%count > 0) view%c%x = c_loc(x(lbound(x, 1)))
    if (view%count > 1) view%c%stride = distance(view%c%x, c_loc(x(lbound(x, 1) + 1)))
    view%dense = view%c%stride == 4
  end function

  type(nrm_array) function separate_32(x, y, z) result(view)
    real(c_float), pointer, intent(in) :: x(:), y(:), z(:)
    view = joined(scalars_32(x), scalars_32(y), scalars_32(z))
  end function

  type(nrm_array) function columns_32(xyz) result(view)
    real(c_float), pointer, intent(in) :: xyz(:, :)
    integer :: x
    x = lbound(xyz, 1)
    if (size(xyz, 1) >= 3) view = separate_32(xyz(x, :), xyz(x + 1, :), xyz(x + 2, :))
    if (view%rows > 0 .or. size(xyz, 1) < 3) view%rows = size(xyz, 1)
    view%dense = is_dense(view, 4)
  end function

  type(nrm_array) function scalars_64(x) result(view)
    real(c_double), pointer, intent(in) :: x(:)
    view = nrm_array(nrm_input(stride=8, format=NRM_FORMAT_F64), 1, size(x, kind=c_size_t))
    if (view%count > 0) view%c%x = c_loc(x(lbound(x, 1)))
    if (view%count > 1) view%c%stride = distance(view%c%x, c_loc(x(lbound(x, 1) + 1)))
    view%dense = view%c%stride == 8
  end function

  type(nrm_array) function separate_64(x, y, z) result(view)
    real(c_double), pointer, intent(in) :: x(:), y(:), z(:)
    view = joined(scalars_64(x), scalars_64(y), scalars_64(z))
  end function

  type(nrm_array) function columns_64(xyz) result(view)
    real(c_double), pointer, intent(in) :: xyz(:, :)
    integer :: x
    x = lbound(xyz, 1)
    if (size(xyz, 1) >= 3) view = separate_64(xyz(x, :), xyz(x + 1, :), xyz(x + 2, :))
    if (view%rows > 0 .or. size(xyz, 1) < 3) view%rows = size(xyz, 1)
    view%dense = is_dense(view, 8)
  end function

  type(nrm_output) function as_output(view)
    type(nrm_array), intent(in) :: view
    as_output = nrm_output(view%c%x, view%c%y, view%c%z, view%c%stride, view%c%format)
  end function

  type(nrm_sums) function as_sums(view)
    type(nrm_array), intent(in) :: view
    as_sums = nrm_sums(view%c%x, view%c%format)
  end function

  ! Sets the status and the report, unless the view has `rows` rows and at least `count` columns.
  subroutine check_view(view, rows, count, status, report)
    type(nrm_array), intent(in) :: view
    integer, intent(in) :: rows
    integer(c_size_t), intent(in) :: count
    integer, intent(inout) :: status
    type(nrm_report), intent(inout), optional :: report
    integer :: cause
    if (status /= NRM_OK) return
    if (view%rows /= rows) then
      cause = merge(2, rows, view%rows == 0)
    else if (view%count < count) then
      cause = 5
    else if (rows /= 3 .and. .not. view%dense) then
      cause = 6
    else
      return
    end if
    status = NRM_ERROR_ARGUMENT
    if (present(report)) report = nrm_report(cause=c_loc(causes(cause)))
  end subroutine
end module
